// What macros that nobody defined do to the parse: they hide code from it, or lead it to an #error.
#include "base/syntax/condition.h"
#include "base/syntax/text.h"
#include "judge/guards/scenarios.h"
#include "knowledge/rules/conventions.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::size_t most_demands = 8;

using Features = std::set<std::string_view>;

struct Hidden {
    DirectiveRef first_branch;
    std::size_t lines = 0;
    bool has_gpu_code = false;
};

/// Whether the macro is undefined where it was asked about, and is one that a build for the parse's platform may
/// define.
bool is_open_switch(const MacroUse& use, Scenarios& scenarios, const IsFixed& fixed) {
    const std::string_view name = use.name.text;
    const SwitchName kind = classify_switch(name, platform_of(scenarios.context().release.family));
    return use.macro == nullptr && kind != SwitchName::reserved && kind != SwitchName::other_platform && !fixed(name) &&
           !scenarios.is_version_macro(name) && scenarios.context().rules.history.declarations(name).empty();
}

class HiddenCodeFinder {
public:
    HiddenCodeFinder(Scenarios& scenarios, const IsFixed& fixed)
        : scenarios_(scenarios), fixed_(fixed), context_(scenarios.context()), parsed_(scenarios.parsed()) {
        for (const DirectiveRef line : directives_of(parsed_.files())) {
            // A default under #ifndef yields to the command line.
            const bool is_default = line.index > 1 && line.directive().end_token > line.directive().first_token + 1 &&
                                    scenarios.text().defines_own_macro({line.file, line.index - 1});
            if (line.directive().name == "define" && !is_default) {
                defined_somewhere_.insert(line.subject());
            }
        }
    }

    std::vector<HiddenCode> run() {
        std::set<Features> candidates;
        for (const Decision& decision : parsed_.decisions()) {
            add_candidates(decision, candidates);
        }
        std::vector<HiddenCode> found;
        std::set<DirectiveRef> named;
        for (const Features& features : candidates) {
            // Where one of several macros hides code on its own, its note is the place to start.
            if (features.size() > 1 &&
                std::ranges::any_of(features, [&](std::string_view name) { return candidates.contains({name}); })) {
                continue;
            }
            HiddenCode code{{features.begin(), features.end()}};
            for (const auto& [file, hidden] : hidden_by(features, code.ranges)) {
                // Of `defined(A) || defined(B)`, one is enough to name.
                if (hidden.has_gpu_code && named.insert(hidden.first_branch).second) {
                    code.notes.push_back(note_for(features, hidden));
                }
            }
            found.push_back(std::move(code));
        }
        return found;
    }

private:
    bool is_feature(const MacroUse& use) {
        return !defined_somewhere_.contains(use.name.text) && is_open_switch(use, scenarios_, fixed_);
    }

    bool turns(const Decision& decision, const Features& features) {
        const Expansion expansion = expand_macros(parsed_.condition_of(decision.line), [&](std::string_view name) {
            return features.contains(name) ? &scenarios_.text().macro(" 1") : parsed_.macro(name, decision.time);
        });
        return Condition(expansion).holds() == !decision.is_taken;
    }

    void add_candidates(const Decision& decision, std::set<Features>& candidates) {
        Features all;
        bool one_is_enough = false;
        for (const MacroUse& use : decision.expansion.uses) {
            if (is_feature(use) && all.insert(use.name.text).second && turns(decision, {use.name.text})) {
                candidates.insert({use.name.text});
                one_is_enough = true;
            }
        }
        if (!one_is_enough && all.size() > 1 && turns(decision, all)) {
            candidates.insert(all);
        }
    }

    bool is_in_scope(Family family) const {
        return context_.facts.sdk_headers.empty() || platform_of(family) == platform_of(context_.release.family);
    }

    bool is_gpu_code(const CodeRange& range) const {
        const History& history = context_.rules.history;
        if (range.start().is_in("include")) {
            const std::optional<Family> family = history.family_of_header(range.start().directive_ref().header());
            return family && is_in_scope(*family);
        }
        for (std::size_t i = range.first; i < range.end; ++i) {
            const Token& token = range.file->tokens()[i];
            if (token.text == "__global__" || (token.text == "<<" && range.file->spelling(i + 1) == "<")) {
                return true;
            }
            // The toolkits also declare `min`, `half` and `sqrtf`, which say nothing about the code that uses them.
            if (token.kind == TokenKind::identifier && token.text.size() > 5 &&
                std::ranges::any_of(token.text, [](char c) { return c >= 'A' && c <= 'Z'; }) &&
                std::ranges::any_of(history.declarations(token.text),
                                    [&](const Declaration& one) { return is_in_scope(one.family); })) {
                return true;
            }
        }
        return false;
    }

    /// Whether the macro picks another back end, whose code only borrows the toolkit's names.
    bool leaves_toolkit(const Replay& replay) const {
        const auto includes_toolkit = [&](const CodeRange& range) {
            return range.start().is_in("include") && is_gpu_code(range);
        };
        return std::ranges::any_of(parsed_.code_beyond(replay), includes_toolkit) &&
               std::ranges::none_of(replay.code_beyond(parsed_), includes_toolkit);
    }

    /// By the file whose branch hides it, with the headers that only such a branch includes.
    std::map<std::string_view, Hidden> hidden_by(const Features& features, std::vector<CodeRange>& ranges) {
        ReplayChanges changed;
        for (const std::string_view name : features) {
            changed.macros.predefined.emplace(name, " 1");
        }
        const std::unique_ptr<Replay> replay = scenarios_.replay(std::move(changed));
        std::map<std::string_view, Hidden> by_file;
        if (leaves_toolkit(*replay) || replay->error_lines().size() > parsed_.error_lines().size()) {
            return by_file;
        }
        ranges = replay->code_beyond(parsed_);
        for (const CodeRange& range : ranges) {
            const std::vector<DirectiveRef> path = replay->path_to(range.start());
            const auto branch =
                std::ranges::find_if(path, [&](DirectiveRef line) { return parsed_.is_active(first_token_of(line)); });
            if (branch == path.end()) {
                continue;
            }
            Hidden& hidden = by_file.try_emplace(branch->file->path(), Hidden{*branch}).first->second;
            const SourceFile& file = *range.file;
            hidden.first_branch = std::min(hidden.first_branch, *branch);
            hidden.lines +=
                1 + file.line_of(file.tokens()[range.end - 1].offset) - file.line_of(range.start().offset());
            hidden.has_gpu_code = hidden.has_gpu_code || is_gpu_code(range);
        }
        return by_file;
    }

    Finding note_for(const Features& features, const Hidden& hidden) const {
        const DirectiveRef branch = hidden.first_branch;
        Finding finding = context_.finding_at(branch.file->path(), branch.directive().begin, FindingKind::advisory);
        finding.rule = id_of(context_.release.family) + "/hidden-gpu-code";
        finding.severity = Severity::note;
        finding.symbol = *features.begin();
        finding.message =
            fmt::format("{} {} not defined, which hides {} with GPU code from the scan", fmt::join(features, " and "),
                        features.size() > 1 ? "are" : "is", counted(hidden.lines, "line"));
        finding.details = {
            fmt::format("to check that code too, end the command with `-- -D{}`", fmt::join(features, " -D"))};
        return finding;
    }

    Scenarios& scenarios_;
    const IsFixed& fixed_;
    const Context& context_;
    const Replay& parsed_;
    std::set<std::string_view> defined_somewhere_;
};

/// Each macro and value that may turn a condition on the way to the #error, in the order of the text.
std::vector<std::pair<std::string, std::string>> choices_for(DirectiveRef error, const Replay& replay,
                                                             Scenarios& scenarios, const IsFixed& fixed) {
    std::vector<std::pair<std::string, std::string>> choices;
    const IfTree& tree = scenarios.text().outline(*error.file);
    const std::size_t branch = tree.around(error.index);
    for (const std::size_t i : branch == no_index ? std::vector<std::size_t>() : tree.branches_up_to(branch)) {
        const Decision* const decision = replay.decision_at({error.file, i});
        for (const MacroUse& use : decision != nullptr ? decision->expansion.uses : std::vector<MacroUse>()) {
            if (scenarios.follows_release(use.name.text)) {
                return {};
            }
            if (use.name.file != nullptr && is_open_switch(use, scenarios, fixed)) {
                const bool is_compared = use.name.file->spelling(use.name.index + 1) == "==";
                choices.emplace_back(use.name.text, is_compared ? use.name.file->spelling(use.name.index + 2) : "1");
            }
        }
    }
    return choices;
}

} // namespace

std::vector<HiddenCode> Guards::hidden_code(const IsFixed& fixed) const {
    return HiddenCodeFinder(*scenarios_, fixed).run();
}

std::vector<std::string> Guards::demanded_switches(const IsFixed& fixed) const {
    std::vector<std::string> definitions;
    ReplayChanges chosen;
    std::unique_ptr<Replay> current;
    std::set<DirectiveRef> seen;
    while (seen.size() < most_demands) {
        const Replay& replay = current ? *current : scenarios_->parsed();
        const auto next =
            std::ranges::find_if(replay.error_lines(), [&](DirectiveRef line) { return !seen.contains(line); });
        if (next == replay.error_lines().end()) {
            break;
        }
        const DirectiveRef error = *seen.insert(*next).first;
        if (const ReleaseSet refused = scenarios_->releases_where_active(first_token_of(error));
            !refused.empty() && refused != scenarios_->releases()) {
            continue;
        }
        for (const auto& [name, value] : choices_for(error, replay, *scenarios_, fixed)) {
            ReplayChanges more = chosen;
            more.macros.predefined[name] = ' ' + value;
            if (std::unique_ptr<Replay> tried = scenarios_->replay(more);
                std::ranges::count(tried->error_lines(), error) == 0) {
                definitions.push_back(value == "1" ? name : name + '=' + value);
                chosen = std::move(more);
                current = std::move(tried);
                break;
            }
        }
    }
    return definitions;
}

} // namespace gpucompat
