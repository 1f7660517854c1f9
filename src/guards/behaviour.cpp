#include "guards/behaviour.h"

#include "gpucompat/error.h"
#include "guards/behaviour_patterns.h"
#include "rules/release_range.h"
#include "rules/rule_file.h"
#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// In the order of `BehaviourPattern`.
constexpr std::string_view pattern_names[] = {"null-result", "status-only", "number-for-enum", "loaded-by-name"};

BehaviourRule read_rule(const Json& entry, const std::string& file, const Catalog& catalog) {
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
    if (rule.argument == 0 && rule.pattern != BehaviourPattern::number_for_enum) {
        throw Error(fmt::format(R"({}: {} has no "argument"; give the position of the one that its pattern is about, )"
                                "counted from 1",
                                file, rule.id));
    }
    return rule;
}

/// A quick look that spares most files the closer one.
bool may_concern(const BehaviourRule& rule, const Context& context, const SourceFile& file) {
    return std::ranges::any_of(rule.symbols, [&](const std::string& symbol) {
        if (rule.pattern == BehaviourPattern::number_for_enum) {
            return std::ranges::any_of(
                context.facts.uses, [&](const Use& use) { return use.name == symbol && use.at.file == file.path(); });
        }
        return contains(file.text(), symbol);
    });
}

} // namespace

BehaviourRules::BehaviourRules(const Rules& rules) {
    for (const RuleFile& file : rule_files("behaviour", rules.directories)) {
        for (const Json& entry : file.content.at("behaviour")) {
            BehaviourRule rule = read_rule(entry, file.name, rules.catalog);
            if (std::ranges::find(rules_, rule.id, &BehaviourRule::id) != rules_.end()) {
                throw Error(
                    fmt::format("{}: there is a rule {} already; give this one another id", file.name, rule.id));
            }
            rules_.push_back(std::move(rule));
        }
    }
}

std::vector<Finding> BehaviourRules::check(const Context& context) const {
    std::vector<const SourceFile*> files;
    for (const auto& [path, skipped] : context.facts.project_files) {
        if (const SourceFile* const file = context.sources.find(path)) {
            files.push_back(file);
        }
    }
    std::map<const SourceFile*, LiveCode> codes;
    std::vector<Finding> findings;
    for (const BehaviourRule& rule : rules_) {
        const auto concerns = [&](const SourceFile* file) { return may_concern(rule, context, *file); };
        if (rule.family != context.release.family || std::ranges::none_of(files, concerns)) {
            continue;
        }
        for (const SourceFile* const file : files) {
            // A loader may be wrapped in a macro from another file.
            if (rule.pattern == BehaviourPattern::loaded_by_name || concerns(file)) {
                const LiveCode& code = codes.try_emplace(file, context, *file).first->second;
                std::ranges::move(match_behaviour(rule, context, code), std::back_inserter(findings));
            }
        }
    }
    return findings;
}

} // namespace gpucompat
