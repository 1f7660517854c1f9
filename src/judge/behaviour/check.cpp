#include "judge/behaviour/check.h"

#include "base/syntax/text.h"
#include "judge/behaviour/patterns.h"

#include <algorithm>

namespace gpucompat {
namespace {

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

std::vector<Finding> check_behaviour(const BehaviourRules& rules, const Context& context) {
    const std::vector<const SourceFile*> files = context.sources.find_all(context.facts.project_files);
    std::map<const SourceFile*, LiveCode> codes;
    std::vector<Finding> findings;
    for (const BehaviourRule& rule : rules.all()) {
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
