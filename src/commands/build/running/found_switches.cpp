#include "commands/build/running/found_switches.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "knowledge/rules/conventions.h"
#include "machine/sdk/folders.h"

#include <ranges>
#include <regex>

namespace gpucompat {
namespace {

constexpr int most_switches = 4;
constexpr int most_presets = 2;
constexpr std::size_t longest_switch_line = 400;

std::regex fact_pattern(const char* name) {
    return std::regex(build_system_facts().at(name).get<std::string>(), std::regex::icase);
}

SwitchName class_of(const std::string& name, Family platform) {
    return classify_switch(replaced(name, "-", "_"), platform);
}

bool has_word_of(Family platform, std::string_view text) {
    return std::ranges::any_of(conventions_of(platform).words, [lower = lowercase(text)](const std::string& word) {
        return contains(lower, lowercase(word));
    });
}

/// What to set `name` to, which a build file compares with `value`, and how plainly that is for the platform.
std::optional<std::pair<std::string, SwitchName>> turned_on(const std::string& name, const std::string& value,
                                                            const Json& system, Family platform) {
    static const std::regex never = fact_pattern("never_switches");
    static const std::regex off = fact_pattern("off_switches");
    static const std::regex truth = fact_pattern("true_values");
    const SwitchName kind = class_of(name, platform);
    const SwitchName value_kind = class_of(value, platform);
    if (std::regex_match(name, never) || kind == SwitchName::other_platform ||
        value_kind == SwitchName::other_platform) {
        return std::nullopt;
    }
    if (value_kind == SwitchName::enabling) {
        return std::pair(value, value_kind);
    }
    if (kind >= SwitchName::platform) {
        return std::pair(std::regex_match(value, truth) ? value : system.at("on").get<std::string>(), kind);
    }
    if (system.contains("off") && std::regex_match(name, off)) {
        return std::pair(system.at("off").get<std::string>(), SwitchName::platform);
    }
    return std::nullopt;
}

/// The text of a preset and of those that it inherits from.
std::string whole_preset(const std::map<std::string, Json>& presets, const std::string& name,
                         std::set<std::string>& seen) {
    if (!presets.contains(name) || !seen.insert(name).second) {
        return "";
    }
    std::string text = presets.at(name).dump();
    // A single name is iterated as a list of one.
    for (const Json& parent : presets.at(name).value("inherits", Json::array())) {
        text += parent.is_string() ? whole_preset(presets, parent, seen) : "";
    }
    return text;
}

} // namespace

const Json& build_system_facts() {
    static const Json facts = resource_json("stand-in/build-systems.json");
    return facts;
}

std::vector<std::string> short_lines_of(const fs::path& file) {
    const std::string text = bytes_if_readable(file);
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        if (line.size() <= longest_switch_line && !line.starts_with('#')) {
            lines.emplace_back(line);
        }
    }
    return lines;
}

bool names_platform(std::string name, Family platform) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
    return std::ranges::any_of(split(name, ' '), [platform](std::string_view word) {
        return classify_switch(word, platform) == SwitchName::enabling;
    });
}

std::vector<FoundSwitch> switches_in(const std::vector<fs::path>& files, const Json& system, Family platform) {
    std::vector<std::string> lines;
    for (const fs::path& file : files) {
        std::ranges::copy_if(short_lines_of(file), std::back_inserter(lines), [platform](const std::string& line) {
            return has_word_of(platform, line) || contains(lowercase(line), "pu");
        });
    }
    std::multimap<std::tuple<bool, int, bool, std::size_t>, FoundSwitch> ranked;
    std::set<std::string> seen;
    int position = 0;
    for (const Json& form : system.value("switches", Json::array())) {
        const std::regex pattern(form.at("pattern").get<std::string>(), std::regex::icase);
        ++position;
        for (const std::string& line : lines) {
            for (std::sregex_iterator match(line.begin(), line.end(), pattern), end; match != end; ++match) {
                const auto on = turned_on(match->str(1), match->str(2), system, platform);
                if (!on) {
                    continue;
                }
                const auto filled = [&](const char* key) {
                    return replaced(replaced(form.value(key, ""), "@NAME@", match->str(1)), "@VALUE@", on->first);
                };
                const FoundSwitch found = {filled("give"), filled("set"), on->second == SwitchName::enabling};
                if (const std::string text = found.arguments + found.setting; seen.insert(text).second) {
                    ranked.emplace(std::tuple(!found.is_plain, position, !has_word_of(platform, text), text.size()),
                                   found);
                }
            }
        }
    }
    std::vector<FoundSwitch> switches;
    FoundSwitch together;
    for (const FoundSwitch& found : ranked | std::views::values | std::views::take(most_switches)) {
        switches.push_back(found);
        together = {together.arguments + " " + found.arguments, together.setting + " " + found.setting};
    }
    if (switches.size() > 1) {
        switches.push_back(together);
    }
    return switches;
}

std::vector<FoundSwitch> presets_in(const std::vector<fs::path>& files, Family platform) {
    std::map<std::string, Json> presets;
    std::vector<std::string> names;
    for (const fs::path& file : files) {
        const Json whole = Json::parse(read_file(file), nullptr, false, true);
        for (const Json& preset : whole.is_object() ? whole.value("configurePresets", Json()) : Json()) {
            if (preset.is_object() && preset.value("name", Json()).is_string()) {
                presets[names.emplace_back(preset["name"])] = preset;
            }
        }
    }
    std::multimap<int, std::string> ranked;
    for (const std::string& name : names) {
        std::set<std::string> seen;
        const std::string text = whole_preset(presets, name, seen);
        const bool is_for_other_system =
            std::ranges::any_of(build_system_facts().at("other_systems"),
                                [&text](const Json& sign) { return contains(text, sign.get<std::string>()); });
        if (presets[name].value("hidden", Json()) != true && !is_for_other_system && names_platform(text, platform)) {
            ranked.emplace(names_platform(name, platform) ? 0 : name == "default" ? 1 : 2, name);
        }
    }
    std::vector<FoundSwitch> chosen;
    for (const std::string& name : ranked | std::views::values | std::views::take(most_presets)) {
        chosen.push_back({"--preset=" + shell_word(name)});
    }
    return chosen;
}

} // namespace gpucompat
