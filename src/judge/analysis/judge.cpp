#include "judge/analysis/judge.h"

#include "base/syntax/arguments.h"
#include "base/syntax/text.h"
#include "judge/analysis/findings.h"
#include "judge/analysis/wording.h"
#include "knowledge/rules/conventions.h"
#include "knowledge/rules/history.h"
#include "knowledge/rules/library_headers.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

const DiagnosticNote* note_that(const Diagnostic& diagnostic, Meaning meaning) {
    const auto found = std::ranges::find(diagnostic.notes, meaning, &DiagnosticNote::meaning);
    return found == diagnostic.notes.end() ? nullptr : &*found;
}

class Judge {
public:
    explicit Judge(const UnitParse& parsed)
        : parsed_(parsed), context_(parsed.context), history_(context_.rules.history),
          family_(context_.release.family) {}

    Judgement run() {
        header_is_broken_ = judge_headers(parsed_, judgement_);
        for (const Diagnostic& diagnostic : context_.facts.diagnostics) {
            if (diagnostic.is_error && diagnostic.meaning != Meaning::missing_header &&
                diagnostic.meaning != Meaning::deprecated) {
                const std::size_t known = judgement_.findings.size();
                judge_error(diagnostic);
                for (Finding& finding : std::span(judgement_.findings).subspan(known)) {
                    finding.is_on_device = diagnostic.is_on_device;
                }
            }
        }
        judge_deprecations(parsed_, judgement_);
        if (!header_is_broken_) {
            judge_sides(parsed_, judgement_);
            sweep_tokens(parsed_, judgement_);
        }
        // The sweep may have named what was wrong on the line of an open error.
        std::erase_if(judgement_.open_errors, [&](const OpenError& open_error) {
            return std::ranges::any_of(judgement_.findings, [&](const Finding& finding) {
                return finding.severity == Severity::error && finding.place.file == open_error.finding.place.file &&
                       finding.place.line == open_error.finding.place.line;
            });
        });
        return std::move(judgement_);
    }

private:
    void report(Finding finding) {
        if (finding.severity == Severity::error && finding.notes.empty()) {
            parsed_.guards.blame_guard(finding);
        }
        judgement_.findings.push_back(std::move(finding));
    }

    bool has_changed(const std::string& symbol) const {
        return !era_of(symbol, context_.release, context_.rules).different.empty();
    }

    bool is_in_failed_statement(TokenRef site) const {
        return std::ranges::any_of(failed_, [&](const TokenRef& other) {
            return other.file == site.file && other.statement().contains(site.token);
        });
    }

    /// Whether clang explains the error by a statement of the project's that has itself failed, and not by the SDK.
    bool rests_on_failure(const Diagnostic& diagnostic) const {
        return noted_entity(diagnostic) == nullptr &&
               std::ranges::any_of(diagnostic.notes, [this](const DiagnosticNote& note) {
                   const std::optional<TokenRef> site =
                       note.at.owner == Owner::project ? site_at(context_, note.at) : std::nullopt;
                   return site && is_in_failed_statement(*site);
               });
    }

    /// Whether an earlier statement that failed may have been this name's declaration.
    bool was_declared_by_failure(const std::string& name) const {
        return std::ranges::any_of(failed_, [&](const TokenRef& other) {
            const TokenRange statement = other.statement();
            return name != other.spelling() &&
                   other.file->has({std::max(statement.first, other.token + 1), statement.end}, {name});
        });
    }

    void judge_error(const Diagnostic& diagnostic) {
        const bool is_inside = diagnostic.at.owner != Owner::project;
        if (is_inside && !diagnostic.is_instantiated) {
            judge_collision_inside(diagnostic);
            return;
        }
        const std::optional<TokenRef> site = site_of(context_, diagnostic);
        if (const DiagnosticNote* const bracket = note_that(diagnostic, Meaning::opening_bracket);
            parsed_.evidence == Evidence::predicted && bracket != nullptr && bracket->at.owner == Owner::sdk) {
            judgement_.unchecked.emplace("the headers generated for this release do not parse", UncheckedKind::limit);
            return;
        }
        if (!site) {
            return;
        }
        // A generated header has the release's own assertions, but no bodies, so clang cannot evaluate a call to one of
        // its constexpr functions. Of a borrowed one the release's limits tell.
        const bool is_generated =
            std::ranges::any_of(history_.find_header(family_, diagnostic.header), &HistoryHeader::is_generated);
        const bool is_in_stand_in = diagnostic.at.owner == Owner::sdk &&
                                    !parsed_.headers.is_fetched(diagnostic.at.file) &&
                                    (!is_generated || diagnostic.meaning != Meaning::assertion);
        const bool lacks_body = note_that(diagnostic, Meaning::missing_body) != nullptr;
        if (parsed_.evidence == Evidence::predicted && (lacks_body || is_in_stand_in)) {
            if (const Place place = context_.place_of(site->file->path(), site->offset()); lacks_body || is_generated) {
                judgement_.unchecked.emplace(
                    fmt::format("predicted headers cannot settle {}:{}; name that release's with --sdk", place.file,
                                place.line),
                    UncheckedKind::limit);
            }
            return;
        }
        const bool is_about_name = !is_inside && (diagnostic.meaning == Meaning::missing_name ||
                                                  diagnostic.meaning == Meaning::missing_member ||
                                                  diagnostic.meaning == Meaning::incomplete_type);
        if (std::optional<Finding> finding =
                is_inside ? std::nullopt : blame_architecture(parsed_, diagnostic, *site)) {
            judgement_.findings.push_back(std::move(*finding));
        } else if (is_about_name) {
            judge_name(diagnostic, *site);
        } else if (!header_is_broken_ && !is_in_failed_statement(*site) && !rests_on_failure(diagnostic)) {
            judge_other(diagnostic, *site);
        }
        constexpr std::size_t most_remembered = 64;
        failed_.insert(failed_.begin(), *site);
        failed_.resize(std::min(failed_.size(), most_remembered));
    }

    /// The project declared or defined a name first, and a header then failed over it.
    void judge_collision_inside(const Diagnostic& diagnostic) {
        std::vector<SourceOffset> spots = diagnostic.macro_bodies;
        for (const DiagnosticNote& note : diagnostic.notes) {
            if (diagnostic.meaning == Meaning::redefinition || note.meaning == Meaning::found) {
                spots.insert(spots.begin(), note.at);
            }
        }
        const auto own = std::ranges::find(spots, Owner::project, &SourceOffset::owner);
        std::optional<TokenRef> site = own == spots.end() ? std::nullopt : site_at(context_, *own);
        if (!site || header_is_broken_) {
            return;
        }
        if (diagnostic.at.owner != Owner::sdk) {
            open_error(finding_for(context_, *site, FindingKind::redefinition, "",
                                   fmt::format("{}, in {}", diagnostic.message, diagnostic.at.file)),
                       diagnostic, false);
            return;
        }
        if (const std::size_t directive = site->file->tokens().at(site->token).directive; directive != no_index) {
            site->token = site->file->directives()[directive].first_token;
        }
        report_collision(
            finding_for(context_, *site, FindingKind::redefinition, std::string(site->spelling()), diagnostic.message),
            diagnostic, diagnostic.header);
    }

    void report_collision(Finding finding, const Diagnostic& diagnostic, const std::string& header) {
        const ReleaseSet having = history_.releases_with(finding.symbol, family_);
        const ReleaseSet& known = context_.rules.catalog.releases(family_);
        const bool is_dated = !having.empty() && *having.begin() > *history_.extracted_releases(family_).begin();
        finding.message = fmt::format(
            "{} declares {} too{}: {}", header, finding.symbol,
            is_dated ? fmt::format(" on {} {}", title_of(family_), describe_eras(having, known)) : "", finding.message);
        // A header that is missing may have kept the project from declaring it.
        if (judgement_.trust == Trust::partial) {
            open_error(std::move(finding), diagnostic, true);
        } else if (!is_guess(parsed_, finding.symbol)) {
            report(std::move(finding));
        }
    }

    std::string symbol_of(const Diagnostic& diagnostic, TokenRef site) const {
        const bool is_spelled_here = diagnostic.meaning == Meaning::missing_name && diagnostic.owner.empty() &&
                                     site.spelling() == diagnostic.name;
        if (diagnostic.name.empty() || is_spelled_here) {
            return qualified_at(*site.file, site.token);
        }
        if (diagnostic.meaning == Meaning::incomplete_type) {
            return history_.plain_name(diagnostic.name);
        }
        if (diagnostic.meaning == Meaning::missing_member) {
            return history_.member_name(diagnostic.owner, diagnostic.name, family_);
        }
        return diagnostic.owner.empty() ? diagnostic.name : diagnostic.owner + "::" + diagnostic.name;
    }

    /// The name as the history has it, which `using namespace` or a namespace's alias may have shortened.
    std::string known_name(const std::string& symbol) const {
        if (!history_.releases_with(symbol, family_).empty()) {
            return symbol;
        }
        for (const HistoryEntry* const entry : history_.with_identifier(family_, symbol)) {
            const std::string scope = entry->name.substr(0, entry->name.find("::"));
            const bool is_read = std::ranges::any_of(
                context_.facts.sdk_headers, [&](const std::string& header) { return header.starts_with(scope); });
            const std::string owner = entry->name.substr(0, entry->name.rfind("::"));
            if (entry->kind == EntryKind::name && is_read && judgement_.trust != Trust::partial &&
                opens_namespace(context_, unqualified(owner))) {
                return entry->name;
            }
        }
        return symbol;
    }

    void judge_name(const Diagnostic& diagnostic, TokenRef at) {
        const std::string symbol = known_name(symbol_of(diagnostic, at));
        const FindingKind kind =
            diagnostic.meaning == Meaning::missing_member ? FindingKind::missing_member : FindingKind::missing_name;
        const TokenRef site = find_spelling(context_, diagnostic, symbol).value_or(at);
        const ReleaseSet having = is_of_c_library(symbol) ? ReleaseSet() : history_.releases_with(symbol, family_);
        const Presence presence = history_.presence(symbol, context_.release);
        if (is_guess(parsed_, symbol)) {
            return;
        }
        if (std::optional<Finding> removal = removed_from_pytorch(parsed_, site, kind, symbol)) {
            report(std::move(*removal));
            return;
        }
        const bool is_in_doubt = header_is_broken_ || judgement_.trust == Trust::partial;
        const bool is_lacking =
            presence == Presence::absent ||
            (presence == Presence::unknown && (kind == FindingKind::missing_member || is_in_reach(context_, symbol)));
        if (!having.empty() && is_lacking &&
            (!is_in_doubt || kind == FindingKind::missing_member || is_in_reach(context_, symbol))) {
            report(absent_name(context_, site, symbol, kind, having));
            return;
        }
        if (header_is_broken_ ||
            ((having.empty() || !platform_by_prefix(symbol)) && was_declared_by_failure(diagnostic.name))) {
            return;
        }
        Finding finding = finding_for(context_, site, kind, symbol, diagnostic.message);
        const std::string owner = symbol.substr(0, symbol.rfind("::"));
        const bool is_sdk_name =
            !having.empty() || (owner != symbol && is_sdk_scope(owner)) || is_library_macro(symbol);
        const bool is_trusted = judgement_.trust == Trust::full;
        const bool may_be_chosen = is_trusted && !is_sdk_name && kind == FindingKind::missing_member;
        note_needed_header(symbol);
        if (trace_missing_name(finding) ||
            (may_be_chosen && parsed_.guards.blame_chosen_definition(finding, diagnostic.involved))) {
            judgement_.findings.push_back(std::move(finding));
        } else if (Finding hidden = explain_hidden(finding);
                   is_sdk_name && (is_trusted || is_surely_not_included(hidden)) &&
                   (parsed_.evidence == Evidence::parsed || !having.empty())) {
            report(std::move(hidden));
        } else {
            // A missing header may be what brings in a name that the release has.
            open_error(std::move(finding), diagnostic,
                       is_sdk_name && (judgement_.passed_over.empty() || presence != Presence::present));
        }
    }

    /// Whether the finding asks for a header that no other flags would have brought in.
    bool is_surely_not_included(const Finding& finding) const {
        const auto is_read = [&](const std::string& header) {
            return context_.facts.spelled_includes.contains(header) || history_.family_of_header(header) != family_ ||
                   (parsed_.unit.flag_source == FlagSource::build_files && header != finding.needed_header);
        };
        return finding.kind == FindingKind::missing_include && judgement_.trust != Trust::partial &&
               parsed_.role == Role::source && std::ranges::all_of(parsed_.unit.sdk_includes, is_read);
    }

    /// A header that was not found may well declare the name, or define the macro that a guard tests.
    bool trace_missing_name(Finding& finding) const {
        Finding traced = finding;
        if (!parsed_.guards.trace_missing_name(traced) ||
            (!judgement_.passed_over.empty() &&
             (!traced.guard || traced.guard->kind == GuardFaultKind::undefined_macro))) {
            return false;
        }
        finding = std::move(traced);
        return true;
    }

    void note_needed_header(const std::string& symbol) {
        if (judgement_.passed_over.empty() || !platform_by_prefix(symbol) || is_in_reach(context_, symbol)) {
            return;
        }
        for (const Declaration& form : history_.declarations(symbol, family_)) {
            if (const Component* const component = layout_of(family_).component_of(form.header)) {
                judgement_.needed_headers.insert(component->marker);
                return;
            }
        }
    }

    bool is_of_c_library(const std::string& name) const {
        return parsed_.unit.language <= Language::cxx &&
               std::ranges::any_of(history_.with_name(family_, name), [this](const HistoryEntry* entry) {
                   return matches_any(entry->header->path, layout_of(family_).c_library_headers);
               });
    }

    bool is_sdk_scope(const std::string& name) const {
        const std::string outermost = name.substr(0, name.find("::"));
        return !history_.records_behind(family_, outermost).empty() ||
               std::ranges::any_of(layout_of(family_).components, [&](const Component& component) {
                   return std::ranges::count(component.namespaces, outermost) > 0;
               });
    }

    /// The history has no macros of the components that it keeps by name, but they start with the namespace: CUB_MAX.
    bool is_library_macro(const std::string& name) const {
        const std::string prefix = lowercase(name.substr(0, name.find('_')));
        const bool is_capitals =
            contains(name, "_") && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
        return is_capitals && prefix != id_of(family_) && is_sdk_scope(prefix) &&
               std::ranges::any_of(context_.facts.sdk_headers,
                                   [&](const std::string& header) { return header.starts_with(prefix + '/'); });
    }

    /// The release has the name, and yet this file does not see it.
    Finding explain_hidden(Finding finding) const {
        for (Declaration& declaration : history_.declarations(finding.symbol, family_)) {
            declaration.header = declaration.header.empty() ? library_header_for(finding.symbol) : declaration.header;
            if (!declaration.releases.contains(context_.release) || declaration.header.empty()) {
                continue;
            }
            if (!context_.facts.sdk_headers.contains(declaration.header)) {
                finding.kind = FindingKind::missing_include;
                finding.needed_header = declaration.header.ends_with(".hpp")
                                            ? declaration.header.substr(0, declaration.header.size() - 2)
                                            : declaration.header;
                finding.message = fmt::format("{} is declared in {}, which nothing includes here", finding.symbol,
                                              finding.needed_header);
            } else {
                finding.message = fmt::format("{} does not declare {} {}", declaration.header, finding.symbol,
                                              parsed_.architecture.empty() ? "with this file's language and macros"
                                                                           : "for " + parsed_.architecture);
            }
            break;
        }
        return finding;
    }

    void open_error(Finding finding, const Diagnostic& diagnostic, bool is_about_sdk) {
        judgement_.open_errors.push_back(
            {std::move(finding), diagnostic.reached_from.value_or(diagnostic.at), diagnostic.meaning, is_about_sdk});
    }

    /// The SDK's declaration that the error is about, and whether clang itself says so.
    std::pair<std::string, bool> subject_of(const Diagnostic& diagnostic, TokenRef site) const {
        if (const SdkEntity* const entity = noted_entity(diagnostic)) {
            const bool is_call = diagnostic.meaning == Meaning::call && !diagnostic.name.empty();
            const std::string name =
                is_call && unqualified(entity->name) != diagnostic.name ? diagnostic.name : entity->name;
            if (find_spelling(context_, diagnostic, name)) {
                return {name, true};
            }
        }
        // A typedef that was only respelled is the least likely of the things on the line.
        std::vector<const Use*> near = uses_near(context_, site);
        std::ranges::stable_partition(near, [](const Use* use) { return use->is_function; });
        for (const Use* const use : near) {
            if (!contains(use->name, "operator") && has_changed(history_.plain_name(use->name))) {
                return {use->name, true};
            }
        }
        // A type or an operator of the SDK's that the line does not spell.
        for (const std::string& involved : diagnostic.involved) {
            const std::string type = history_.plain_name(involved);
            if (!context_.facts.declared_names.contains(type) && !history_.with_name(family_, type).empty()) {
                return {type, true};
            }
        }
        // It lies in the SDK, but which name on the line led there is not known.
        if (noted_entity(diagnostic) != nullptr || diagnostic.at.owner == Owner::sdk) {
            return {near.size() == 1 || (!near.empty() && near.front()->is_function) ? near.front()->name : "", true};
        }
        return {near.empty() ? diagnostic.name : near.front()->name, false};
    }

    void judge_other(const Diagnostic& diagnostic, TokenRef at) {
        const SdkEntity* const entity = noted_entity(diagnostic);
        if (diagnostic.meaning == Meaning::redefinition && entity != nullptr) {
            const std::string name = diagnostic.name.empty() ? std::string(at.spelling()) : diagnostic.name;
            report_collision(finding_on(context_, diagnostic, at, FindingKind::redefinition, name), diagnostic,
                             entity->header);
            return;
        }
        if (is_refusal(diagnostic) && diagnostic.at.owner == Owner::project) {
            Finding finding = finding_for(context_, at, FindingKind::refused, "",
                                          "the project refuses this release: " + diagnostic.message);
            if (judgement_.trust != Trust::partial && parsed_.guards.blame_guard(finding)) {
                judgement_.findings.push_back(std::move(finding));
            } else {
                finding.message = diagnostic.message;
                open_error(std::move(finding), diagnostic,
                           diagnostic.meaning == Meaning::directive && judgement_.passed_over.empty());
            }
            return;
        }
        const auto [name, is_sure] = subject_of(diagnostic, at);
        Finding finding = finding_on(context_, diagnostic, at, FindingKind::type, name);
        if (is_guess(parsed_, finding.symbol)) {
            return;
        }
        const bool has_history = is_sure && has_changed(finding.symbol);
        // With a header missing, a type can be wrong for that reason alone; the function that clang points at cannot.
        const bool is_robust = judgement_.trust != Trust::partial || stands_in_notes(diagnostic, finding.symbol);
        const bool is_refused = diagnostic.meaning == Meaning::assertion && diagnostic.at.owner == Owner::sdk &&
                                judgement_.trust != Trust::partial && !is_in_skipped_code(context_, "define");
        if ((has_history && is_robust) || (is_sure && (judgement_.trust == Trust::full || is_refused))) {
            describe_misuse(finding, diagnostic);
            report(std::move(finding));
        } else if (!trace_own_names(diagnostic, at)) {
            // What the history has in full is held against the targets by `unjudged_name`.
            const std::vector<Declaration> forms = history_.declarations(finding.symbol, family_);
            const bool is_known = !forms.empty() && forms.front().kind != EntityKind::name;
            open_error(std::move(finding), diagnostic, is_sure && (!is_known || judgement_.passed_over.empty()));
            judgement_.open_errors.back().is_about_change = has_history;
        }
    }

    bool stands_in_notes(const Diagnostic& diagnostic, const std::string& symbol) const {
        return std::ranges::any_of(diagnostic.notes, [&](const DiagnosticNote& note) {
            return note.entity &&
                   (history_.plain_name(note.entity->name) == symbol || note.entity->name.starts_with(symbol));
        });
    }

    /// Whether a version test hid the overload that a call needs, or chose the type that does not fit.
    bool trace_own_names(const Diagnostic& diagnostic, TokenRef at) {
        const std::vector<std::size_t> callees = enclosing_callees(*at.file, at.token);
        const std::string callee = !diagnostic.name.empty() ? diagnostic.name
                                   : callees.empty()        ? std::string(at.spelling())
                                                            : std::string(at.file->spelling(callees.front()));
        Finding call = finding_on(context_, diagnostic, at, FindingKind::missing_name, callee);
        Finding other = finding_for(context_, at, FindingKind::type, std::string(at.spelling()), diagnostic.message);
        if ((diagnostic.meaning == Meaning::call || !callees.empty()) && trace_missing_name(call)) {
            judgement_.findings.push_back(std::move(call));
        } else if (judgement_.trust == Trust::full &&
                   parsed_.guards.blame_chosen_definition(other, diagnostic.involved)) {
            judgement_.findings.push_back(std::move(other));
        } else {
            return false;
        }
        return true;
    }

    void describe_misuse(Finding& finding, const Diagnostic& diagnostic) const {
        const std::vector<Declaration> forms = history_.declarations(finding.symbol, family_);
        const std::string& complaint = diagnostic.reason.empty() ? diagnostic.message : diagnostic.reason;
        if (finding.symbol.empty()) {
            finding.message = complaint;
            return;
        }
        if (std::ranges::count(forms, EntityKind::function, &Declaration::kind) == 0) {
            finding.details = timeline(finding.symbol, family_, context_.rules);
            finding.message = fmt::format("{} cannot be used like this: {}", finding.symbol, complaint);
            return;
        }
        const std::string path = (context_.root / finding.place.file).string();
        const SourceFile& file = *context_.sources.find(path);
        const std::size_t token = file.token_at(finding.place.line, finding.place.column);
        finding.kind = FindingKind::signature;
        finding.rule = context_.finding_at(path, 0, finding.kind).rule;
        describe_signature(finding, context_.release, context_.rules, argument_count(file, token), complaint);
    }

    const UnitParse& parsed_;
    const Context& context_;
    const History& history_;
    Family family_;
    Judgement judgement_;
    bool header_is_broken_ = false;
    std::vector<TokenRef> failed_; ///< The latest errors, newest first.
};

} // namespace

Judgement judge(const UnitParse& parsed) {
    return Judge(parsed).run();
}

} // namespace gpucompat
