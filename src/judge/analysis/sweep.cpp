// The SDK's names in code that clang may have dropped because of another error.
#include "base/syntax/arguments.h"
#include "base/syntax/text.h"
#include "judge/analysis/findings.h"
#include "judge/analysis/wording.h"
#include "knowledge/rules/conventions.h"
#include "knowledge/rules/history.h"
#include "knowledge/rules/pytorch.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

bool is_plainly_from_sdk(const std::string& name) {
    return platform_by_prefix(name) || contains(name, "::") || name.starts_with("__");
}

/// Which of the project's tokens reach the compiler, and what the parse made of them.
struct SeenTokens {
    explicit SeenTokens(const Context& parse) : context(parse) {
        for (const SourceOffset& spot : context.facts.macro_expansions) {
            if (const std::optional<TokenRef> site = site_at(context, spot)) {
                expansions.insert(*site);
                expanded_names.insert(site->spelling());
            }
        }
        for (const Use& use : context.facts.uses) {
            uses.emplace(use.at.file, use.at.offset);
        }
    }

    bool is_compiled_name(const SourceFile& file, const Token& token) const {
        const Directive* const line = token.directive == no_index ? nullptr : &file.directives()[token.directive];
        return token.kind == TokenKind::identifier &&
               (line == nullptr ||
                (line->name == "define" && expanded_names.contains(file.spelling(line->first_token)))) &&
               context.is_active(file.path(), token.offset);
    }

    const Context& context;
    std::set<TokenRef> expansions;
    std::set<std::string_view> expanded_names;
    std::set<std::pair<std::string_view, std::size_t>> uses;
};

class Sweep {
public:
    Sweep(const UnitParse& parsed, Judgement& judgement)
        : parsed_(parsed), context_(parsed.context), judgement_(judgement) {}

    void run(const SourceFile& file) {
        for (std::size_t i = 0; i < file.tokens().size(); ++i) {
            const Token& token = file.tokens()[i];
            if (!seen_.is_compiled_name(file, token)) {
                continue;
            }
            if (parsed_.unit.pytorch) {
                check_pytorch({&file, i});
            }
            if (!is_known(token.text)) {
                continue;
            }
            if (is_one_of(file.spelling(i - 1), {".", "->"})) {
                check_member({&file, i});
            } else if (!context_.facts.declared_names.contains(token.text) && !may_be_only_text(file, i)) {
                check_name({&file, i});
            }
        }
    }

private:
    bool is_known(std::string_view word) const {
        const History& history = context_.rules.history;
        return !history.with_identifier(context_.release.family, word).empty() ||
               is_bare_name(history.facts(context_.release.family, std::string(word)));
    }

    /// A name that is pasted, or is a macro's whole argument, may never reach the compiler as a name.
    bool may_be_only_text(const SourceFile& file, std::size_t i) const {
        const std::string_view before = file.spelling(i - 1);
        const std::string_view after = file.spelling(i + 1);
        if (before == "##" || after == "##" || before == "#") {
            return true;
        }
        const std::vector<std::size_t> callees = enclosing_callees(file, i);
        if ((before != "(" && before != ",") || (after != ")" && after != ",") || callees.empty()) {
            return false;
        }
        const std::string_view callee = file.spelling(callees[0]);
        const bool is_sdk_call = !context_.rules.history.with_name(context_.release.family, callee).empty();
        return !is_sdk_call && (seen_.expansions.contains({&file, callees[0]}) || judgement_.trust == Trust::partial);
    }

    void add(Finding finding) {
        const bool is_new = std::ranges::none_of(judgement_.findings, [&](const Finding& other) {
            return other.place == finding.place && other.severity == Severity::error;
        });
        if (is_new) {
            parsed_.guards.blame_guard(finding);
            judgement_.findings.push_back(std::move(finding));
        }
    }

    void check_absence(TokenRef site, const std::string& symbol, FindingKind kind) {
        const History& history = context_.rules.history;
        if (!seen_.uses.contains({site.file->path(), site.offset()}) &&
            history.presence(symbol, context_.release) == Presence::absent && is_in_reach(context_, symbol)) {
            add(absent_name(context_, site, symbol, kind, history.releases_with(symbol, context_.release.family)));
        }
    }

    void check_pytorch(TokenRef site) {
        const std::string name(site.spelling());
        // With its headers, clang tells which names are gone.
        if (std::optional<Finding> removal = removed_from_pytorch(parsed_, site, FindingKind::missing_name, name);
            removal && parsed_.unit.library_directories.empty() && !context_.facts.declared_names.contains(name)) {
            add(std::move(*removal));
        }
        for (const RefusedArgument& refused : pytorch_facts().refused_arguments) {
            const bool is_argument = name == refused.method && site.file->spelling(site.token + 2) == ")" &&
                                     site.file->spelling(site.token + 3) == ",";
            const std::vector<std::size_t> callees =
                is_argument ? enclosing_callees(*site.file, site.token) : std::vector<std::size_t>();
            const std::string macro(callees.empty() ? "" : site.file->spelling(callees[0]));
            const auto is_there = [&](const Diagnostic& each) {
                return each.is_error && each.at.file == site.file->path() &&
                       each.at.offset == site.file->tokens()[callees[0]].offset;
            };
            if (pytorch_release(refused.from) <= parsed_.unit.pytorch && matches_any(macro, {refused.macros}) &&
                (parsed_.unit.library_directories.empty() ||
                 std::ranges::any_of(context_.facts.diagnostics, is_there))) {
                add(pytorch_finding(context_, site, FindingKind::type, "at::Tensor::" + name,
                                    fmt::format("{} takes no {}() from PyTorch {} on", macro, name, refused.from)));
            }
        }
    }

    void check_member(TokenRef site) {
        const std::string_view base = site.file->spelling(site.token - 2);
        const SdkVariable* nearest = nullptr;
        for (const SdkVariable& variable : context_.facts.sdk_variables) {
            if (variable.name == base && variable.at.file == site.file->path() && variable.at.offset < site.offset()) {
                nearest = &variable;
            }
        }
        if (nearest != nullptr && !context_.facts.declared_names.contains(site.spelling())) {
            check_absence(site,
                          context_.rules.history.member_name(nearest->record, site.spelling(), context_.release.family),
                          FindingKind::missing_member);
        }
    }

    void check_name(TokenRef site) {
        const std::string name = qualified_at(*site.file, site.token);
        // A header that was not found could declare any name that is not plainly the SDK's.
        if (names_.names_at(*site.file, site.token).empty() ||
            (judgement_.trust == Trust::partial && !is_plainly_from_sdk(name))) {
            return;
        }
        const bool is_scope =
            site.file->spelling(site.token + 1) == "::" &&
            !names_.names_at(*site.file, std::min(site.token + 2, site.file->tokens().size() - 1)).empty();
        if (!is_scope && !seen_.expansions.contains(site)) {
            check_absence(site, name, FindingKind::missing_name);
        }
        const std::optional<std::size_t> count = argument_count(*site.file, site.token);
        if (!count) {
            return;
        }
        const auto [slot, is_new] = forms_.try_emplace(name);
        if (is_new) {
            slot->second = context_.rules.history.declarations(name, context_.release.family);
            std::erase_if(slot->second, [&](const Declaration& form) {
                return form.cxx_only && parsed_.unit.language == Language::c;
            });
        }
        const std::vector<Declaration>& forms = slot->second;
        const auto fits_somewhere = [&](const Declaration& form) {
            return takes_count(forms, *form.releases.begin(), *count);
        };
        const auto is_here = [&](const Declaration& form) { return form.releases.contains(context_.release); };
        if (std::ranges::any_of(forms, is_here) && !takes_count(forms, context_.release, *count) &&
            std::ranges::any_of(forms, fits_somewhere) && is_in_reach(context_, name)) {
            Finding finding = finding_for(context_, site, FindingKind::signature, name, "");
            describe_signature(finding, context_.release, context_.rules, count,
                               "the number of arguments does not fit");
            add(std::move(finding));
        }
    }

    const UnitParse& parsed_;
    const Context& context_;
    Judgement& judgement_;
    ApiDifferences names_{context_.rules.history, context_.rules.catalog, {context_.release}};
    SeenTokens seen_{context_};
    std::map<std::string, std::vector<Declaration>> forms_;
};

/// What of the SDK's clang is known to have looked at.
class Judged {
public:
    Judged(const UnitParse& parsed, const ReleaseSet& targets)
        : context_(parsed.context), differences_(context_.rules.history, context_.rules.catalog, targets) {
        for (const Use& call : context_.facts.resolved_calls) {
            calls_.emplace(call.at.file, call.at.offset);
            called_.insert(context_.rules.history.plain_name(call.name));
        }
        for (const SourceFile* const file : context_.sources.find_all(context_.facts.project_files)) {
            differences_.note_records(*file);
        }
    }

    /// The name at the token, if it needed a judgement that it did not get.
    std::optional<std::string> missed_at(const SourceFile& file, std::size_t index) {
        const Token& token = file.tokens()[index];
        if (!seen_.is_compiled_name(file, token) || context_.facts.declared_names.contains(token.text)) {
            return std::nullopt;
        }
        const bool is_call = file.spelling(index + 1) == "(";
        const std::pair<std::string_view, std::size_t> place(file.path(), token.offset);
        // Clang places what a macro's body holds at the macro's use.
        if (is_call ? calls_.contains(place) || (token.directive != no_index && called_.contains(token.text))
                    : seen_.uses.contains(place)) {
            return std::nullopt;
        }
        for (std::string& name : differences_.names_at(file, index)) {
            const bool is_method = is_call && (file.spelling(index - 1) == "." || file.spelling(index - 1) == "->");
            if (is_plainly_from_sdk(name) && !is_method &&
                (context_.rules.history.presence(name, context_.release) == Presence::absent ||
                 differences_.changes_form(name, argument_count(file, index)))) {
                return std::move(name);
            }
        }
        return std::nullopt;
    }

    bool was_missed(const std::string& pasted) {
        const std::vector<Diagnostic>& diagnostics = context_.facts.diagnostics;
        return !called_.contains(pasted) && !context_.facts.declared_names.contains(pasted) &&
               std::ranges::count(diagnostics, pasted, &Diagnostic::name) == 0 &&
               !context_.rules.history.with_name(context_.release.family, pasted).empty() &&
               (context_.rules.history.presence(pasted, context_.release) == Presence::absent ||
                differences_.changes_form(pasted, std::nullopt));
    }

private:
    const Context& context_;
    ApiDifferences differences_;
    SeenTokens seen_{context_};
    std::set<std::pair<std::string_view, std::size_t>> calls_;
    std::set<std::string, std::less<>> called_;
};

} // namespace

void sweep_tokens(const UnitParse& parsed, Judgement& judgement) {
    const Context& context = parsed.context;
    std::set<std::string> damaged;
    for (const Diagnostic& diagnostic : context.facts.diagnostics) {
        if (diagnostic.at.owner == Owner::project && diagnostic.is_error) {
            damaged.insert(diagnostic.at.file);
        }
    }
    if (damaged.empty()) {
        return;
    }
    Sweep sweep(parsed, judgement);
    // A declaration that failed in one file silences errors in the others, but only a missing header makes that common.
    for (const SourceFile* const file : context.sources.find_all(context.facts.project_files)) {
        if (damaged.contains(file->path()) || judgement.trust == Trust::partial ||
            file->path() == context.facts.main_file) {
            sweep.run(*file);
        }
    }
}

std::optional<std::string> unjudged_name(const UnitParse& parsed, const ReleaseSet& targets) {
    const Context& context = parsed.context;
    Judged judged(parsed, targets);
    for (const SourceFile* const file : context.sources.find_all(context.facts.project_files)) {
        for (std::size_t i = 0; i < file->tokens().size(); ++i) {
            if (const std::optional<std::string> name = judged.missed_at(*file, i)) {
                const Place place = context.place_of(file->path(), file->tokens()[i].offset);
                return fmt::format("{} at {}:{}", *name, place.file, place.line);
            }
        }
    }
    const std::set<std::string>& pasted = context.facts.pasted_names;
    const auto missed = std::ranges::find_if(pasted, [&](const std::string& name) { return judged.was_missed(name); });
    return missed == pasted.end() ? std::nullopt : std::optional(*missed + ", which a macro pastes together,");
}

} // namespace gpucompat
