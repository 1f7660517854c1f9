#include "guards/hidden_code.h"

#include "syntax/condition.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// Those that begin with an underscore need no listing: all such names belong to compilers and platforms.
constexpr std::string_view platform_macros[] = {"WIN32",   "WIN64", "WINDOWS", "WINNT",  "APPLE", "MACOSX",
                                                "ANDROID", "QNX",   "SOLARIS", "CYGWIN", "MSVC",  "linux",
                                                "unix",    "sun",   "i386",    "true",   "false", "DOXYGEN"};

using Features = std::set<std::string_view>;

struct Hidden {
    Line first_branch;
    std::size_t lines = 0;
    bool has_gpu_code = false;
};

class HiddenCodeFinder {
public:
    explicit HiddenCodeFinder(Scenarios& scenarios)
        : scenarios_(scenarios), context_(scenarios.context()), parsed_(scenarios.parsed()) {
        for (const SourceFile* const file : parsed_.files()) {
            for (std::size_t i = 0; i < file->directives().size(); ++i) {
                if (file->directives()[i].name == "define") {
                    defined_somewhere_.insert(Line{file, i}.subject());
                }
            }
        }
    }

    std::vector<Finding> run() {
        std::set<Features> candidates;
        for (const Decision& decision : parsed_.decisions()) {
            add_candidates(decision, candidates);
        }
        std::vector<Finding> findings;
        for (const Features& features : candidates) {
            // Where one of several macros hides code on its own, its note is the place to start.
            if (features.size() > 1 &&
                std::ranges::any_of(features, [&](std::string_view name) { return candidates.contains({name}); })) {
                continue;
            }
            for (const auto& [file, hidden] : hidden_by(features)) {
                if (hidden.has_gpu_code) {
                    findings.push_back(note_for(features, hidden));
                }
            }
        }
        std::ranges::stable_sort(findings, {}, &Finding::place);
        // Of `defined(A) || defined(B)`, one is enough to name.
        findings.erase(std::ranges::unique(findings, {}, &Finding::place).begin(), findings.end());
        return findings;
    }

private:
    bool is_feature(const MacroUse& use) {
        const std::string_view name = use.name.text;
        return use.macro == nullptr && !name.starts_with('_') &&
               std::ranges::find(platform_macros, name) == std::end(platform_macros) &&
               !defined_somewhere_.contains(name) && !scenarios_.is_version_macro(name) &&
               context_.rules.history.declarations(name).empty();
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
        return !context_.facts.reaches_sdk || platform_of(family) == platform_of(context_.release.family);
    }

    bool is_gpu_code(const Stretch& stretch) const {
        const History& history = context_.rules.history;
        if (const Line line = stretch.start().line(); line && line.directive().name == "include") {
            const std::optional<Family> family = history.family_of_header(UnitText::spelled_header(line));
            return family && is_in_scope(*family);
        }
        for (std::size_t i = stretch.first; i < stretch.end; ++i) {
            const Token& token = stretch.file->tokens()[i];
            if (token.text == "__global__" || (token.text == "<<" && stretch.file->spelling(i + 1) == "<")) {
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
        const auto includes_toolkit = [&](const Stretch& stretch) {
            return stretch.start().line() && stretch.start().line().directive().name == "include" &&
                   is_gpu_code(stretch);
        };
        return std::ranges::any_of(parsed_.stretches_beyond(replay), includes_toolkit) &&
               std::ranges::none_of(replay.stretches_beyond(parsed_), includes_toolkit);
    }

    /// By the file whose branch hides it, with the headers that only such a branch includes.
    std::map<std::string_view, Hidden> hidden_by(const Features& features) {
        Supposition supposition;
        for (const std::string_view name : features) {
            supposition.changes.predefined.emplace(name, " 1");
        }
        const std::unique_ptr<Replay> replay = scenarios_.replay(std::move(supposition));
        std::map<std::string_view, Hidden> by_file;
        if (leaves_toolkit(*replay)) {
            return by_file;
        }
        for (const Stretch& stretch : replay->stretches_beyond(parsed_)) {
            const std::vector<Line> path = replay->path_to(stretch.start());
            const auto branch = std::ranges::find_if(path, [&](Line line) { return parsed_.is_active(site_of(line)); });
            if (branch == path.end()) {
                continue;
            }
            Hidden& hidden = by_file.try_emplace(branch->file->path(), Hidden{*branch}).first->second;
            const SourceFile& file = *stretch.file;
            hidden.first_branch = std::min(hidden.first_branch, *branch);
            hidden.lines +=
                1 + file.line_of(file.tokens()[stretch.end - 1].offset) - file.line_of(stretch.start().offset());
            hidden.has_gpu_code = hidden.has_gpu_code || is_gpu_code(stretch);
        }
        return by_file;
    }

    Finding note_for(const Features& features, const Hidden& hidden) const {
        const Line branch = hidden.first_branch;
        Finding finding = context_.finding_at(branch.file->path(), branch.directive().begin, FindingKind::advisory);
        finding.rule = id_of(context_.release.family) + "/hidden-gpu-code";
        finding.severity = Severity::note;
        finding.symbol = *features.begin();
        finding.message = fmt::format("{} {} not defined, which hides {} line{} with GPU code from the scan",
                                      fmt::join(features, " and "), features.size() > 1 ? "are" : "is", hidden.lines,
                                      hidden.lines == 1 ? "" : "s");
        finding.details = {
            fmt::format("to check that code too, end the command with `-- -D{}`", fmt::join(features, " -D"))};
        return finding;
    }

    Scenarios& scenarios_;
    const Context& context_;
    const Replay& parsed_;
    std::set<std::string_view> defined_somewhere_;
};

} // namespace

std::vector<Finding> hidden_code_notes(Scenarios& scenarios) {
    return HiddenCodeFinder(scenarios).run();
}

} // namespace gpucompat
