#include "knowledge/rules/behaviour.h"
#include "gpucompat/error.h"
#include "knowledge/rules/release_range.h"
#include "knowledge/rules/rule_file.h"
#include <algorithm>
#include <fmt/format.h>

namespace gpucompat {
namespace {

/// In the order of `BehaviourPattern`.
constexpr std::string_view pattern_names[] = {"null-result",    "status-only",   "number-for-enum",
                                              "loaded-by-name", "old-numbering", "mentioned"};

BehaviourRule read_behaviour(const Json& entry, const std::string& file, const Catalog& catalog) {
    BehaviourRule rule;
    rule.id = entry.at("id");
    rule.family = *parse_family(rule.id.substr(0, rule.id.find('/')));
    rule.pattern = static_cast<BehaviourPattern>(
        std::ranges::find(pattern_names, entry.at("pattern").get<std::string>()) - std::begin(pattern_names));
    rule.symbols = entry.at("symbols");
    rule.summary = entry.at("summary");
    rule.advice = entry.at("advice");
    rule.source = entry.at("source");
    rule.argument = entry.value("argument", std::size_t{0});
    rule.names = entry.value("names", std::vector<std::string>());
    const std::string ranges = entry.at("releases");
    rule.releases = select_releases(ranges, catalog.releases(rule.family)).value_or(ReleaseSet());
    if (rule.releases.empty()) {
        throw Error(fmt::format(R"({}: the "releases" of {} are "{}", which names no known {} release; write a range )"
                                R"(such as "12.0.." or "6.0..6.4")",
                                file, rule.id, ranges, title_of(rule.family)));
    }
    if (rule.argument == 0 && rule.pattern != BehaviourPattern::number_for_enum &&
        rule.pattern != BehaviourPattern::old_numbering && rule.pattern != BehaviourPattern::mentioned) {
        throw Error(fmt::format(R"({}: {} has no "argument"; give the position of the one that its pattern is about, )"
                                "counted from 1",
                                file, rule.id));
    }
    return rule;
}

} // namespace

BehaviourRules::BehaviourRules(const Rules& rules) {
    for (const RuleFile& file : rule_files("behaviour", rules.directories)) {
        for (const Json& entry : file.content.at("behaviour")) {
            BehaviourRule rule = read_behaviour(entry, file.name, rules.catalog);
            if (std::ranges::find(rules_, rule.id, &BehaviourRule::id) != rules_.end()) {
                throw Error(
                    fmt::format("{}: there is a rule {} already; give this one another id", file.name, rule.id));
            }
            rules_.push_back(std::move(rule));
        }
    }
}

} // namespace gpucompat
