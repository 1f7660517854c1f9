#include "judge/guards/guards.h"

#include "base/io/digest.h"
#include "base/syntax/condition.h"
#include "judge/guards/blame.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

std::set<std::string_view> names_in(const MacroChanges& changes) {
    std::set<std::string_view> names(changes.undefined.begin(), changes.undefined.end());
    std::ranges::copy(std::views::keys(changes.redefined), std::inserter(names, names.end()));
    std::ranges::copy(std::views::keys(changes.predefined), std::inserter(names, names.end()));
    return names;
}

std::string key_of_changes(const MacroChanges& changes) {
    std::string text;
    for (const MacroDefinitions* const definitions : {&changes.redefined, &changes.predefined}) {
        for (const auto& [name, definition] : *definitions) {
            text += fmt::format("{}{}\n", name, definition);
        }
        text += '\n';
    }
    return "?" + digest_of(fmt::format("{}{}", text, fmt::join(changes.undefined, "\n")));
}

/// Adds the names in a directive, and those that they may stand for.
void add_names(const Replay& replay, DirectiveRef line, std::set<std::string_view>& names) {
    MacroTokens pending = macro_tokens(*line.file, line.directive().first_token, line.directive().end_token);
    while (!pending.empty()) {
        const MacroToken token = pending.back();
        pending.pop_back();
        if (token.kind == TokenKind::identifier && names.insert(token.text).second) {
            if (const Macro* const macro = replay.macro(token.text, no_index)) {
                pending.insert(pending.end(), macro->body.begin(), macro->body.end());
            }
        }
    }
}

bool changes_nothing(Scenarios& scenarios, const MacroChanges& changes, const std::set<std::string_view>& changed) {
    const Replay& parsed = scenarios.parsed();
    const DecisionsByMacro& by_macro = scenarios.decisions_by_macro();
    std::set<const Decision*> reached;
    for (const std::string_view name : changed) {
        if (const auto found = by_macro.find(name); found != by_macro.end()) {
            reached.insert(found->second.begin(), found->second.end());
        }
    }
    return std::ranges::all_of(reached, [&](const Decision* decision) {
        const MacroLookup lookup = [&](std::string_view name) -> const Macro* {
            const Binding* const binding = parsed.binding(name, decision->time);
            if (!changed.contains(name) || (binding != nullptr && binding->origin == MacroOrigin::project)) {
                return parsed.macro(name, decision->time);
            }
            if (const auto predefined = changes.predefined.find(name); predefined != changes.predefined.end()) {
                return &scenarios.text().macro(predefined->second);
            }
            return binding == nullptr || changes.undefined.contains(name)
                       ? nullptr
                       : &scenarios.text().macro(changes.redefined.find(name)->second);
        };
        const Expansion expansion = expand_macros(parsed.condition_of(decision->line), lookup);
        return decision->is_evaluated && Condition(expansion).holds() == decision->is_taken;
    });
}

/// Where other headers are included than in the parse, the facts do not tell all macros that are defined.
bool may_misjudge(Scenarios& scenarios, const Replay& replay, const MacroChanges& changes,
                  const std::set<std::string_view>& changed) {
    UnitText& text = scenarios.text();
    const History& history = scenarios.context().rules.history;
    bool includes_outside_header = false;
    for (const DirectiveRef line : replay.new_inclusions()) {
        const std::string_view spelled = line.header();
        if (text.guess_header(line) == nullptr) {
            const bool is_standard = line.subject().starts_with('<') && spelled.find('/') == std::string_view::npos;
            if (!is_standard && !history.family_of_header(spelled)) {
                return true; // It may be the project's own, with conditions of its own.
            }
            includes_outside_header = true;
        }
    }
    const std::set<std::string_view> outside = scenarios.parsed().outside_macros();
    for (const Decision& decision : replay.decisions()) {
        const std::vector<MacroUse>& uses = decision.expansion.uses;
        const bool is_reached =
            std::ranges::any_of(uses, [&](const MacroUse& use) { return changed.contains(use.name.text); });
        const bool is_new = !text.context().facts.project_files.contains(decision.line.file->path()) &&
                            !text.defines_own_macro(decision.line);
        for (const MacroUse& use : uses) {
            const std::string_view name = use.name.text;
            if (use.macro != nullptr || changes.undefined.contains(name)) {
                continue;
            }
            if (is_new || outside.contains(name) ||
                (includes_outside_header &&
                 ((is_reached && name.starts_with('_')) || !history.declarations(name).empty()))) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

Guards::Guards(const Context& context) : scenarios_(std::make_unique<Scenarios>(context)) {
    const Replay& parsed = scenarios_->parsed();
    const std::set<const SourceFile*> replayed(parsed.files().begin(), parsed.files().end());
    for (const DirectiveRef line : directives_of(context.sources.find_all(context.facts.project_files))) {
        const std::string_view name = line.directive().name;
        const bool is_computed = name.starts_with("include") && line.header().empty();
        if (is_computed ||
            (!replayed.contains(line.file) && (name == "define" || scenarios_->text().opens_branch(line)))) {
            add_names(parsed, line, beyond_replay_);
        }
    }
    // The replay takes for undefined what a file that it never enters brings in.
    for (const Inclusion& inclusion : context.facts.inclusions) {
        if (!replayed.contains(context.sources.find(inclusion.at.file))) {
            std::ranges::copy(std::views::keys(inclusion.defines), std::inserter(beyond_replay_, beyond_replay_.end()));
        }
    }
}

Guards::~Guards() = default;

std::set<std::string> Guards::tested_macros() const {
    std::set<std::string> names(beyond_replay_.begin(), beyond_replay_.end());
    for (const auto& [name, decisions] : scenarios_->decisions_by_macro()) {
        names.emplace(name);
    }
    return names;
}

std::string Guards::outcomes(const MacroChanges& changes) const {
    const std::set<std::string_view> changed = names_in(changes);
    if (std::ranges::any_of(changed, [&](std::string_view name) { return beyond_replay_.contains(name); })) {
        return key_of_changes(changes);
    }
    if (changes_nothing(*scenarios_, changes, changed)) {
        return "";
    }
    const std::unique_ptr<Replay> replay = scenarios_->replay({changes, {}, {}});
    if (!replay->is_guessed() && same_branches(*replay, scenarios_->parsed())) {
        return "";
    }
    if (replay->is_guessed() || may_misjudge(*scenarios_, *replay, changes, changed)) {
        return key_of_changes(changes);
    }
    std::string branches;
    for (const Decision& decision : replay->decisions()) {
        branches += decision.is_taken ? '1' : '0';
    }
    return digest_of(branches);
}

Blame& Guards::blame() const {
    if (!blame_) {
        blame_ = std::make_unique<Blame>(*scenarios_);
    }
    return *blame_;
}

bool Guards::trace_missing_name(Finding& finding) const {
    return scenarios_->tests_release() && blame().trace_missing_name(finding);
}

bool Guards::blame_guard(Finding& finding) const {
    return (finding.kind == FindingKind::refused || scenarios_->tests_release()) && blame().blame_guard(finding);
}

bool Guards::blame_chosen_definition(Finding& finding, const std::vector<std::string>& involved) const {
    return scenarios_->tests_release() && blame().blame_chosen_definition(finding, involved);
}

} // namespace gpucompat
