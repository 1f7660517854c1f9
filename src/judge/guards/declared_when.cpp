#include "judge/guards/declarations.h"

#include "base/syntax/condition.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

std::string negated_text(DirectiveRef branch) {
    const std::string text = condition_text(*branch.file, branch.directive());
    if (!branch.directive().name.ends_with("def")) {
        return fmt::format("!({})", text);
    }
    return text.starts_with('!') ? text.substr(1) : "!" + text;
}

/// What the branches on the way to `declaration` ask, but for include guards and those around the use as well.
std::string condition_for(Scenarios& scenarios, const Replay& replay, TokenRef declaration, TokenRef use) {
    const std::vector<DirectiveRef> shared = scenarios.parsed().path_to(use);
    std::vector<std::string> terms;
    for (const DirectiveRef line : replay.path_to(declaration)) {
        const IfTree& outline = scenarios.text().outline(*line.file);
        const bool is_taken = scenarios.parsed().is_taken(line);
        if (!outline.opens_branch(line.index) || std::ranges::find(shared, line) != shared.end() ||
            (is_taken && line.file != declaration.file) ||
            (outline.defines_own_macro(line.index) && line.index + 1 != declaration.directive_ref().index)) {
            continue;
        }
        std::vector<std::string> own;
        for (std::size_t i = outline.group_of(line.index); i < line.index; i = outline.end_of(i)) {
            own.push_back(negated_text({line.file, i}));
        }
        if (line.directive().name != "else") {
            own.push_back(condition_text(*line.file, line.directive()));
        }
        terms.insert(terms.begin(), own.begin(), own.end());
    }
    return conjunction(terms);
}

} // namespace

std::string declared_when(Scenarios& scenarios, const std::vector<TokenRef>& declarations, TokenRef use) {
    std::set<std::string> choices;
    const std::vector<const Replay*>& replays = scenarios.alternatives();
    for (const TokenRef declaration : declarations) {
        const auto replay =
            std::ranges::find_if(replays, [&](const Replay* one) { return one->is_active(declaration); });
        choices.insert(replay == replays.end() ? "" : condition_for(scenarios, **replay, declaration, use));
    }
    choices.erase("");
    const std::string joined = fmt::to_string(fmt::join(choices, ") || ("));
    const std::string text = choices.size() > 1 ? '(' + joined + ')' : joined;
    const bool is_exact = std::ranges::all_of(scenarios.releases(), [&](Release release) {
        const Replay& replay = scenarios.on(release);
        return !replay.is_active(use) ||
               Condition(expand_macros(macro_tokens(text), replay.macros_at(replay.time_at(use)))).holds() ==
                   std::ranges::any_of(declarations,
                                       [&](TokenRef declaration) { return replay.is_active(declaration); });
    });
    return is_exact ? text : std::string();
}

} // namespace gpucompat
