#include "commands/build/running/recording_log.h"

#include "base/io/json.h"
#include "base/syntax/text.h"

#include <fmt/ranges.h>

#include <regex>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t longest_log_line = 300;

/// The one nearest to the root whose path ends so.
std::optional<fs::path> script_named(const Recording& recording, const fs::path& name) {
    std::string ending = name.lexically_normal();
    while (ending.starts_with("../")) {
        ending.erase(0, 3);
    }
    std::optional<fs::path> found;
    for (const fs::path& script : recording.scripts) {
        if ((script == ending || script.native().ends_with("/" + ending)) &&
            (!found || script.native().size() < found->native().size())) {
            found = script;
        }
    }
    return found;
}

const Json& log_facts() {
    static const Json facts = resource_json("stand-in/build-logs.json");
    return facts;
}

} // namespace

std::string end_of_log(std::string_view log, std::size_t lines) {
    std::vector<std::string_view> all = split(log, '\n');
    all.erase(all.begin(), all.end() - static_cast<std::ptrdiff_t>(std::min(lines, all.size())));
    for (std::string_view& line : all) {
        line = line.substr(0, longest_log_line);
    }
    return fmt::format("{}", fmt::join(all, "\n"));
}

std::optional<BuildStop> stop_in_log(const Recording& recording) {
    const Json& facts = log_facts();
    const std::string tail = end_of_log(recording.log, 60) + "\n";
    for (const Json& stop : facts.at("stops")) {
        const std::regex pattern(stop.at("pattern").get<std::string>());
        const std::vector<std::size_t> groups = stop.at("file_line_message");
        for (std::sregex_iterator match(tail.begin(), tail.end(), pattern), end; match != end; ++match) {
            const std::optional<fs::path> script = script_named(recording, match->str(groups[0]));
            const bool lacks_something = std::ranges::any_of(facts.at("signs_of_lack"), [&](const Json& sign) {
                return contains(match->str(), sign.get<std::string>());
            });
            if (script && (!lacks_something || stop.value("is_about_toolkit", false))) {
                return BuildStop{*script, static_cast<unsigned>(std::stoul(match->str(groups[1]))),
                                 replaced(std::string(trimmed(match->str(groups[2]))), "\n", " "),
                                 stop.value("blames_release", false)};
            }
        }
    }
    return std::nullopt;
}

std::optional<std::string> lack_in_log(const Recording& recording) {
    if (recording.has_passed() || recording.timed_out) {
        return std::nullopt;
    }
    // Earlier lines tell of what the build could do without.
    const std::string tail = end_of_log(recording.log, 60) + "\n";
    for (const Json& lack : log_facts().at("lacks")) {
        if (std::smatch match; std::regex_search(tail, match, std::regex(lack.at("pattern").get<std::string>()))) {
            return match.format(lack.at("lack").get<std::string>());
        }
    }
    return std::nullopt;
}

std::set<std::string> failures_in_log(const Recording& recording) {
    std::set<std::string> failures;
    for (const std::string_view line : split(recording.log, '\n')) {
        if (std::ranges::any_of(log_facts().at("signs_of_failure"),
                                [line](const Json& sign) { return contains(line, sign.get<std::string>()); })) {
            failures.emplace(line);
        }
    }
    return failures;
}

} // namespace gpucompat
