#include "judge/guards/chain.h"

#include "base/syntax/condition.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::size_t max_steps = 64;

/// A decision, with the replay that made it.
struct Run {
    const Replay& replay;
    const Decision& decision;

    const Macro* macro(std::string_view name) const { return replay.macro(name, decision.time); }
    const Binding* binding(std::string_view name) const { return replay.binding(name, decision.time); }
};

class Tracer {
public:
    Tracer(Scenarios& scenarios, const Replay& here, const Replay& there)
        : scenarios_(scenarios), here_(here), there_(there) {}

    std::optional<Chain> run(TokenRef site) {
        std::optional<TokenRef> next = site;
        for (std::size_t step = 0; next && step < max_steps; ++step) {
            const DirectiveRef condition = deciding_condition(*next);
            next = condition ? explain({here_, *here_.decision_at(condition)}, {there_, *there_.decision_at(condition)})
                             : std::nullopt;
        }
        return chain_.macro.empty() ? std::nullopt : std::optional(std::move(chain_));
    }

private:
    void note(TokenRef site, std::string message) {
        chain_.notes.push_back({scenarios_.text().place_of(site), std::move(message)});
    }

    /// The first condition on the way to `site` that the two replays answer differently.
    DirectiveRef deciding_condition(TokenRef site) {
        const bool is_active_here = here_.is_active(site);
        const Replay& other = is_active_here ? there_ : here_;
        const std::vector<DirectiveRef> path = (is_active_here ? here_ : there_).path_to(site);
        for (const DirectiveRef line : path) {
            const IfTree& outline = scenarios_.text().outline(*line.file);
            if (!outline.opens_branch(line.index)) {
                note(first_token_of(line), fmt::format("{} is included here", line.subject()));
                continue;
            }
            if (!other.is_active(first_token_of(line))) {
                continue;
            }
            chain_.guard = chain_.guard ? chain_.guard : line;
            for (const std::size_t i : outline.branches_up_to(line.index)) {
                const Decision* const mine = here_.decision_at({line.file, i});
                const Decision* const theirs = there_.decision_at({line.file, i});
                if (mine != nullptr && theirs != nullptr && mine->is_taken != theirs->is_taken) {
                    return {line.file, i};
                }
            }
            break;
        }
        return {};
    }

    /// Whether the other side's definition of that one macro turns the decision.
    static bool turns(const Run& own, const Run& other, std::string_view name) {
        const Expansion expansion =
            expand_macros(own.replay.condition_of(own.decision.line),
                          [&](std::string_view one) { return (one == name ? other : own).macro(one); });
        return Condition(expansion).holds() != own.decision.is_taken;
    }

    static bool is_set_by_project(const Run& own, const Run& other, std::string_view name) {
        const Binding* const binding = own.binding(name);
        return binding != nullptr && binding->line && !other.replay.is_active(first_token_of(binding->line));
    }

    /// The use of a macro that best accounts for the difference, and the side on which it is made.
    std::pair<const MacroUse*, const Run*> cause_of(const Run& mine, const Run& theirs) {
        std::pair<const MacroUse*, const Run*> best = {nullptr, nullptr};
        int best_rank = 0;
        for (const auto& [own, other] : {std::pair(&mine, &theirs), std::pair(&theirs, &mine)}) {
            for (const MacroUse& use : own->decision.expansion.uses) {
                const std::string_view name = use.name.text;
                if (!is_set_by_project(mine, theirs, name) && !is_set_by_project(theirs, mine, name) &&
                    !scenarios_.follows_release(name)) {
                    continue;
                }
                const bool differs = mine.macro(name) != theirs.macro(name);
                const int rank = !differs ? 1 : turns(*own, *other, name) ? 3 : 2;
                if (rank > best_rank) {
                    best = {&use, own};
                    best_rank = rank;
                }
            }
        }
        return best;
    }

    /// The definitions through which a condition comes to name a macro, outermost first.
    static std::vector<DirectiveRef> definitions_before(const MacroUse& use, const Run& side) {
        std::vector<DirectiveRef> lines;
        const std::vector<MacroUse>& uses = side.decision.expansion.uses;
        for (std::size_t i = use.name.from; i != no_index; i = uses[i].name.from) {
            if (const Binding* const binding = side.binding(uses[i].name.text);
                binding->origin == MacroOrigin::project) {
                lines.insert(lines.begin(), binding->line);
            }
        }
        return lines;
    }

    void note_definition(DirectiveRef line) { note(first_token_of(line), fmt::format("`{}`", line.text())); }

    /// Adds the notes for one condition. Returns the directive that must be explained next, if there is one.
    std::optional<TokenRef> explain(const Run& mine, const Run& theirs) {
        const auto [use, side] = cause_of(mine, theirs);
        if (use == nullptr) {
            return std::nullopt;
        }
        const DirectiveRef line = mine.decision.line;
        const std::string_view name = use->name.text;
        const std::string outcome = fmt::format("`{}` is {}", line.text(), mine.decision.is_taken);
        const std::vector<VersionTest> tests = version_tests(scenarios_, here_, mine.decision);
        chain_.tests.insert(chain_.tests.begin(), tests.begin(), tests.end());
        const std::vector<DirectiveRef> definitions = definitions_before(*use, *side);
        const bool is_mine = is_set_by_project(mine, theirs, name);
        if (!scenarios_.is_version_macro(name) && (is_mine || is_set_by_project(theirs, mine, name))) {
            note(first_token_of(line), outcome);
            std::ranges::for_each(definitions, [this](DirectiveRef definition) { note_definition(definition); });
            const DirectiveRef set_at = (is_mine ? mine : theirs).binding(name)->line;
            note(first_token_of(set_at), fmt::format("`{}` is {}", set_at.text(), is_mine ? "carried out" : "skipped"));
            return first_token_of(set_at);
        }
        chain_.macro = name;
        chain_.test_line = line;
        chain_.macro_site =
            use->name.file != nullptr ? TokenRef{use->name.file, use->name.index} : first_token_of(line);
        const auto test = std::ranges::find(tests, name, &VersionTest::macro);
        const DirectiveRef last = test == tests.end() ? line : test->operator_site.directive_ref();
        if (last != line) {
            note(first_token_of(line), outcome);
        }
        for (const DirectiveRef definition : definitions) {
            if (definition != last) {
                note_definition(definition);
            }
        }
        note(first_token_of(last), last == line ? fmt::format("{}: it tests {}", outcome, name)
                                                : fmt::format("`{}` tests {}", last.text(), name));
        return std::nullopt;
    }

    Scenarios& scenarios_;
    const Replay& here_;
    const Replay& there_;
    Chain chain_;
};

} // namespace

std::optional<Chain> trace_chain(Scenarios& scenarios, TokenRef site, const Replay& here, const Replay& there) {
    if (here.is_active(site) == there.is_active(site)) {
        return std::nullopt;
    }
    return Tracer(scenarios, here, there).run(site);
}

void append_notes(Finding& finding, const Chain& chain) {
    finding.notes.insert(finding.notes.end(), chain.notes.begin(), chain.notes.end());
}

} // namespace gpucompat
