#include "commands/build/running/stand_in.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/release_range.h"
#include "machine/sdk/folders.h"

#include <fmt/ranges.h>

#include <fstream>

namespace gpucompat {
namespace {

const Json& stand_in_facts() {
    static const Json facts = resource_json("stand-in/toolkits.json");
    return facts;
}

const Json& stand_in_facts(Family platform) {
    return stand_in_facts().at(id_of(platform));
}

bool range_holds(std::string_view ranges, Release release) {
    return ranges.empty() || !select_releases(ranges, {release}).value_or(ReleaseSet()).empty();
}

/// Whether the release has this path, and the folders above it.
bool has_path(const std::string& path, Release release) {
    for (const auto& [place, ranges] : stand_in_facts(release.family).at("only_on").items()) {
        if (is_within(path, place) && !range_holds(ranges.get<std::string>(), release)) {
            return false;
        }
    }
    return true;
}

/// The value for the release, in an object whose keys are ranges. Null if there is none.
Json value_on(const Json& by_range, Release release) {
    for (const auto& [ranges, value] : by_range.items()) {
        if (range_holds(ranges, release)) {
            return value;
        }
    }
    return {};
}

bool has_library(const std::string& name, Release release, const Catalog& catalog) {
    return !refuses(release, Compiler::gcc, {ValueKind::library, name}, catalog);
}

} // namespace

std::vector<fs::path> usual_toolkit_roots(Family platform) {
    const std::vector<std::string> roots = stand_in_facts(platform).at("usual_roots");
    return {roots.begin(), roots.end()};
}

std::map<std::string, std::string> toolkit_variables(Family platform, const fs::path& root) {
    std::map<std::string, std::string> values;
    for (const auto& [name, ending] : stand_in_facts(platform).at("variables").items()) {
        values[name] = root.native() + ending.get<std::string>();
    }
    return values;
}

std::string toolkit_home_variable(Family platform) {
    return stand_in_facts(platform).at("home_variable");
}

std::set<std::string> libraries_lacking(Release release, const Catalog& catalog) {
    std::set<std::string> names;
    for (const Json& group : stand_in_facts(release.family).at("libraries")) {
        for (const Json& file : group.at("names")) {
            names.insert(library_name(file.get<std::string>()));
        }
    }
    std::erase_if(names, [&](const std::string& name) { return has_library(name, release, catalog); });
    return names;
}

StandIn::StandIn(fs::path folder, StandInOrder wanted, const Catalog& known, const ScriptFor& script_for)
    : root(std::move(folder)), order(std::move(wanted)), catalog(known) {
    const Json& facts = stand_in_facts(order.release.family);
    const std::string prefix = fmt::format("stand-in/{}/", id_of(order.release.family));
    for (const auto& [path, content] : resources_under(prefix)) {
        if (const std::string name(path.substr(prefix.size())); has_path(name, order.release)) {
            put(name, filled(content));
        }
    }
    for (const std::string name : facts.at("empty_files")) {
        if (has_path(name, order.release)) {
            put(name, "");
        }
    }
    for (const auto& [name, kind] : facts.at("compilers").items()) {
        const Compiler compiler = kind == "nvcc" ? Compiler::nvcc : kind == "hipcc" ? Compiler::hipcc : Compiler::clang;
        put(name, script_for({fs::path(name).filename(), compiler}));
    }
    fs::create_directory(root / "include");
    for (const fs::path& header : order.headers) {
        std::error_code taken;
        fs::create_symlink(header, root / "include" / header.filename(), taken);
    }
    for (const std::string name : facts.at("include_folders")) {
        if (has_path("include/" + name, order.release) && !is_present(root / "include" / name)) {
            fs::create_directory(root / "include" / name);
        }
    }
    add_libraries();
    add_packages();
    for (const auto& [name, target] : facts.at("links").items()) {
        if (has_path(name, order.release)) {
            fs::create_directories((root / name).parent_path());
            fs::create_symlink(target.get<std::string>(), root / filled(name));
        }
    }
}

StandIn::~StandIn() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
}

void StandIn::put(const fs::path& name, std::string_view content) const {
    fs::create_directories((root / name).parent_path());
    if (!(std::ofstream(root / name) << content << std::flush)) {
        throw Error(fmt::format("cannot write {}; set TMPDIR to a folder with room", (root / name).string()));
    }
    if (content.starts_with("#!")) {
        fs::permissions(root / name, fs::perms::owner_all);
    }
}

void StandIn::add_libraries() const {
    const Json& facts = stand_in_facts(order.release.family);
    for (const Json& group : facts.at("libraries")) {
        const std::optional<Family> family = parse_family(group.value("family", ""));
        for (const Json& item : group.at("names")) {
            const fs::path file = fs::path(facts.at("library_folder").get<std::string>()) / item.get<std::string>();
            const std::string name = library_name(file);
            if ((!family || order.libraries.contains(*family)) &&
                (has_library(name, order.release, catalog) || order.tolerated.contains({ValueKind::library, name}))) {
                put(file, "");
            }
        }
    }
}

void StandIn::add_packages() const {
    const Json& facts = stand_in_facts(order.release.family);
    for (const auto& [name, package] : facts.at("packages").items()) {
        const std::string lower = lowercase(name);
        const Json version = value_on(facts.at("versions").value(package.value("version", ""), Json()), order.release);
        const std::map<std::string, std::string> values = {
            {"@PACKAGE@", name},
            {"@TARGETS@", fmt::format("{}", fmt::join(package.value("targets", std::vector<std::string>()), " "))},
            {"@TARGET_FUNCTION@", package.value("target_function", "stand_in_target")},
            {"@VERSION@", version.is_null() ? "" : filled(version.get<std::string>())},
            {"@OLDER_MAJOR@", package.value("major_also_taken_by_next", "")},
            {"@VERSION_HEADER@", package.value("version_header", "")}};
        for (const std::string ending : {"-config.cmake", "-config-version.cmake"}) {
            const bool is_own = ending == "-config.cmake" && !package.contains("targets");
            std::string content = text(is_own ? lower + ending : "package" + ending);
            for (const auto& [key, value] : values) {
                content = replaced(std::move(content), key, value);
            }
            if (range_holds(package.value("releases", ""), order.release)) {
                put(fs::path(facts.at("library_folder").get<std::string>()) / "cmake" / lower / (lower + ending),
                    content);
            }
        }
    }
}

std::set<fs::path> StandIn::compilers() const {
    std::set<fs::path> paths;
    for (const auto& [name, kind] : stand_in_facts(order.release.family).at("compilers").items()) {
        paths.insert(root / name);
    }
    return paths;
}

std::vector<fs::path> StandIn::library_folders() const {
    const fs::path folder = root / stand_in_facts(order.release.family).at("library_folder").get<std::string>();
    return {folder / "stubs", folder};
}

std::vector<std::string> StandIn::implicit_libraries() const {
    return stand_in_facts(order.release.family).at("implicit_libraries");
}

int StandIn::clang_version() const {
    return order.release.family == Family::rocm
               ? value_on(stand_in_facts(Family::rocm).at("clang"), order.release).get<int>()
               : 0;
}

std::string StandIn::text(std::string_view name) const {
    return filled(resource("stand-in/" + std::string(name)));
}

std::string StandIn::filled(std::string_view text) const {
    const Release release = order.release;
    const std::string architecture = catalog.default_architecture(release);
    const fs::path cccl = root / "include" / cccl_folder;
    const std::string macro = stand_in_facts(release.family).at("version_macro");
    std::string content(text);
    for (const auto& [key, value] : std::initializer_list<std::pair<std::string_view, std::string>>{
             {"@MAJOR@", std::to_string(release.major)},
             {"@MINOR@", std::to_string(release.minor)},
             {"@RUNTIME@", version_of(runtime_number_of(release))},
             {"@PATCH@", std::to_string(stand_in_patch)},
             {"@CLANG@", std::to_string(clang_version())},
             {"@VERSION_NUMBER@", std::to_string(catalog.version_macro(macro)->value_on(release))},
             {"@ARCHITECTURE@", architecture.substr(architecture.find('_') + 1)},
             {"@SYSTEM_INCLUDES@", is_present(cccl) ? fmt::format(R"("-isystem" "{}")", cccl.native()) : ""},
             {"@ROOT@", root}}) {
        content = replaced(std::move(content), key, value);
    }
    return content;
}

std::optional<std::string> StandIn::source_of(const fs::path& library) const {
    for (const Json& group : stand_in_facts(order.release.family).at("libraries")) {
        const bool is_it = std::ranges::any_of(group.at("names"), [&](const Json& name) {
            return fs::path(name.get<std::string>()).filename() == library.filename();
        });
        if (!is_it || !group.contains("headers")) {
            continue;
        }
        std::string source = text("library.c");
        const Family family = parse_family(group.value("family", "")).value_or(order.release.family);
        for (const std::string& function : order.functions(family, group["headers"])) {
            std::string body = "NO_DEVICE";
            for (const auto& [macro, patterns] : stand_in_facts().at("function_bodies").items()) {
                body = matches_any(function, patterns.get<std::vector<std::string>>()) ? macro : body;
            }
            source += fmt::format("{}({})\n", body, function);
        }
        return source;
    }
    return std::nullopt;
}

} // namespace gpucompat
