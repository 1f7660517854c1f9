#include "commands/build/running/found_builds.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "commands/build/running/found_switches.h"
#include "commands/build/running/stand_in.h"
#include "commands/project/file_tree.h"
#include "commands/project/pyproject.h"
#include "knowledge/rules/conventions.h"
#include "machine/sdk/folders.h"

#include <regex>
#include <thread>

#include <fnmatch.h>

namespace gpucompat {
namespace {

bool is_named(std::string_view path, const Json& system, const char* key) {
    const std::string name(path.substr(path.rfind('/') + 1));
    return system.contains(key) && std::ranges::any_of(system[key], [&name](const Json& pattern) {
               return ::fnmatch(pattern.get_ref<const std::string&>().c_str(), name.c_str(), 0) == 0;
           });
}

bool holds_line(const fs::path& file, const std::string& pattern) {
    const std::regex wanted(pattern, std::regex::icase);
    try {
        return std::ranges::any_of(file.extension() == ".toml" ? toml_settings(read_file(file), file)
                                                               : short_lines_of(file),
                                   [&wanted](const std::string& line) { return std::regex_search(line, wanted); });
    } catch (const Error&) {
        return false; // Reading tells what is wrong with it.
    }
}

bool is_start(const fs::path& file, const Json& system, Family platform, const fs::path& root) {
    if (!is_named(file.native(), system, "files")) {
        return false;
    }
    bool is_nested = false;
    for (fs::path above = file.parent_path(); above != root && !is_nested;) {
        above = above.parent_path();
        is_nested = is_present(above / file.filename());
    }
    const char* const condition = is_nested && system.contains("nested_holds") ? "nested_holds" : "holds";
    return (!system.contains(condition) || holds_line(file, system[condition])) &&
           (!system.contains("is_named_for_platform") || names_platform(file.filename(), platform));
}

/// What a system's entry says of the platform under `key`, or null.
Json fact_for(const Json& system, const char* key, Family platform) {
    return system.value(key, Json::object()).value(id_of(platform), Json());
}

} // namespace

FoundBuilds::FoundBuilds(const ScanOptions& options, const fs::path& root)
    : root_(root), jobs_(options.jobs != 0 ? options.jobs : std::max(1U, std::thread::hardware_concurrency())),
      files_(list_files(root, {root}, [](std::string_view path) {
                 return std::ranges::any_of(build_system_facts().at("systems"), [path](const Json& system) {
                     return is_named(path, system, "files") || is_named(path, system, "switch_files");
                 });
             }).files) {}

std::set<fs::path> FoundBuilds::folders(Family platform) const {
    std::set<fs::path> folders;
    for (const fs::path file : files_) {
        if (std::ranges::any_of(build_system_facts().at("systems"),
                                [&](const Json& system) { return is_start(file, system, platform, root_); })) {
            folders.insert(file.parent_path());
        }
    }
    return folders;
}

std::vector<FoundCommand> FoundBuilds::commands_in(const fs::path& folder, Family platform) const {
    std::vector<FoundCommand> commands;
    for (const Json& system : build_system_facts().at("systems")) {
        fs::path start;
        std::vector<fs::path> with_switches;
        for (const fs::path file : files_) {
            if (start.empty() && file.parent_path() == folder && is_start(file, system, platform, root_)) {
                start = file;
            }
            if (is_within(file, folder) && is_named(file.native(), system, "switch_files") &&
                !is_vendored(file.lexically_relative(folder))) {
                with_switches.push_back(file);
            }
        }
        if (start.empty()) {
            continue;
        }
        std::string always;
        const Json places = fact_for(system, "places", platform);
        for (const auto& [variable, argument] : places.items()) {
            always += holds_line(start, variable) ? " " + argument.get<std::string>() : "";
        }
        const auto add = [&](const FoundSwitch& given) -> FoundCommand& {
            std::string text =
                system.at(system.contains("without_make") && !find_program("make") ? "without_make" : "command");
            for (const auto& [key, value] : std::initializer_list<std::pair<std::string_view, std::string>>{
                     {"@BUILD@", is_present(folder / "build") ? "build-gpucompat" : "build"},
                     {"@JOBS@", std::to_string(jobs_)},
                     {"@PREPARE@", system.value("prepare", Json::object()).value(start.filename().native(), "")},
                     {"@SETTING@", given.setting},
                     {"@SWITCH@", given.arguments + always},
                     {"@TOOLKIT@", "$" + toolkit_home_variable(platform)},
                     {"  ", " "},
                     {"@FILE@", shell_word(start.filename())}}) {
                text = replaced(std::move(text), key, value);
            }
            return commands.emplace_back(FoundCommand{std::string(trimmed(text)), start});
        };
        std::vector<fs::path> with_presets;
        for (const Json& name : system.value("presets", Json::array())) {
            if (const fs::path file = folder / name.get<std::string>(); is_present(file)) {
                with_presets.push_back(file);
            }
        }
        const std::vector<FoundSwitch> switches = switches_in(with_switches, system, platform);
        const bool has_plain_switch = !switches.empty() && switches.front().is_plain;
        for (const FoundSwitch& preset : presets_in(with_presets, platform)) {
            add(preset).leaves_switch_off = has_plain_switch;
        }
        add({}).leaves_switch_off = has_plain_switch;
        std::ranges::for_each(switches, add);
        if (const Json last = fact_for(system, "last_resort", platform); last.is_string()) {
            add({last.get<std::string>() + (has_plain_switch ? " " + switches.front().arguments : "")}).is_last_resort =
                true;
        }
    }
    return commands;
}

} // namespace gpucompat
