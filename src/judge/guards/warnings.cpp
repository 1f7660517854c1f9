#include "base/model/report_names.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "judge/guards/chain.h"
#include "judge/guards/declarations.h"
#include "judge/guards/macro_fault.h"
#include "judge/guards/suspects.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

class Checker {
public:
    Checker(Scenarios& scenarios, FlagSource flags)
        : scenarios_(scenarios), context_(scenarios.context()), parsed_(scenarios.parsed()), flags_(flags) {}

    std::vector<Finding> run() {
        check_macros();
        check_suspects();
        check_thresholds();
        return std::move(findings_);
    }

private:
    /// Nothing is added where there is a warning already, and the result is then null.
    Finding* warn(TokenRef site, GuardFault fault, std::string message, std::vector<std::string> details) {
        Finding finding = context_.finding_at(site.file->path(), site.offset(), FindingKind::guard);
        if (std::ranges::find(findings_, finding.place, &Finding::place) != findings_.end()) {
            return nullptr;
        }
        finding.rule += '-' + name_of(fault.kind);
        finding.severity = Severity::warning;
        finding.symbol = fault.macro;
        finding.length = static_cast<unsigned>(std::min(fault.text.size(), fault.text.find_first_of("\\\n")));
        finding.targets = scenarios_.releases();
        finding.message = std::move(message);
        finding.details = std::move(details);
        finding.guard = std::move(fault);
        return &findings_.emplace_back(std::move(finding));
    }

    Finding* warn(const Suspect& suspect) {
        return warn(suspect.rewrite.old.start(), fault_of(suspect, scenarios_.text()), suspect.reason,
                    advice_for(suspect));
    }

    bool is_undefined_by_mistake(const MacroFault& fault) {
        // What is missing may be what would define it: a header, the build's flags, or the file that includes this one.
        const bool is_unit_whole =
            source_language(context_.facts.main_file) &&
            std::ranges::none_of(context_.facts.inclusions, [](const Inclusion& one) { return one.resolved.empty(); });
        if (!is_unit_whole || fault.source == MacroSource::compiler ||
            (fault.source == MacroSource::build && flags_ != FlagSource::database) ||
            !reads_as_zero(*fault.decision, fault.macro)) {
            return false;
        }
        // `#if CUDA_VERSION` and `#if CUDA_VERSION > 0` only ask whether it is defined.
        return std::ranges::any_of(version_tests(scenarios_, parsed_, *fault.decision), [&](const VersionTest& test) {
            return test.macro == fault.macro && test.number > 1;
        });
    }

    void check_macros() {
        std::set<std::pair<const SourceFile*, std::string_view>> reported;
        for (const MacroFault& fault : macro_faults(scenarios_)) {
            const bool is_conflict = fault.kind == GuardFaultKind::conflicting_macro;
            if ((!is_conflict && !is_undefined_by_mistake(fault)) ||
                !reported.emplace(fault.site.file, fault.macro).second) {
                continue;
            }
            Finding* const finding =
                warn(fault.site, fault_of(fault, scenarios_.text()), reason_for(fault), {advice_for(fault)});
            if (finding == nullptr) {
                continue;
            }
            finding->needed_header = fault.header;
            if (is_conflict) {
                const VersionMacro& macro = *context_.rules.catalog.version_macro(fault.macro);
                std::erase_if(finding->targets, [&](Release release) { return agrees(macro, *fault.value, release); });
            }
        }
    }

    /// Tests of the two numbers are harmless where other tests confine them to one major release.
    bool has_effect(const Suspect& suspect) {
        ReleaseSet changed = releases_changed_by(suspect.rewrite, scenarios_);
        const Release next = {context_.release.family, scenarios_.releases().rbegin()->major + 1, 0};
        if (!same_branches(scenarios_.on(next), *scenarios_.replay(next, suspect.rewrite))) {
            changed.insert(next);
        }
        return !changed.empty() &&
               (suspect.intent == Intent::plain || changed.begin()->major != changed.rbegin()->major);
    }

    void check_suspects() {
        for (const Suspect& suspect : suspect_tests(scenarios_)) {
            if (suspect.suspicion == Suspicion::evident &&
                (suspect.kind != GuardFaultKind::tested_apart || has_effect(suspect))) {
                warn(suspect);
                faulty_lines_.insert(suspect.rewrite.old.start().directive_ref());
            }
        }
    }

    std::optional<TokenRef> site_of_use(const Use& use) const {
        const SourceFile* const file = context_.sources.find(use.at.file);
        if (file == nullptr) {
            return std::nullopt;
        }
        const TokenRef site = {file, file->token_at(use.at.offset)};
        return site.token < file->tokens().size() && parsed_.is_active(site) ? std::optional(site) : std::nullopt;
    }

    const ReleaseSet& releases_lacking(const std::string& name) {
        const auto [entry, is_new] = lacking_.try_emplace(name);
        if (is_new) {
            entry->second = scenarios_.releases();
            std::erase_if(entry->second, [&](Release release) {
                return context_.rules.history.presence(name, release) != Presence::absent;
            });
        }
        return entry->second;
    }

    /// The releases that the unit gives up anyway, by #error or by using what they lack under no version test.
    const ReleaseSet& hopeless_releases() {
        if (hopeless_) {
            return *hopeless_;
        }
        hopeless_ = scenarios_.releases();
        std::erase_if(*hopeless_, [&](Release release) { return scenarios_.on(release).error_lines().empty(); });
        for (const Use& use : context_.facts.uses) {
            const std::optional<TokenRef> site = site_of_use(use);
            const std::string name = context_.rules.history.plain_name(use.name);
            if (site && site->spelling() == unqualified(name) && !site->directive_ref() &&
                !releases_lacking(name).empty() && scenarios_.releases_where_active(*site) == scenarios_.releases() &&
                !has_stand_in(name, *site, *releases_lacking(name).begin())) {
                hopeless_->insert(releases_lacking(name).begin(), releases_lacking(name).end());
            }
        }
        return *hopeless_;
    }

    bool has_stand_in(const std::string& name, TokenRef use, Release release) {
        const Replay& replay = scenarios_.on(release);
        return !skipped_declarations(scenarios_, replay, replay.code_beyond(parsed_), name, use).empty();
    }

    /// A cheap first look: whether anything but include guards lies around the site.
    bool may_be_guarded(TokenRef site) {
        return std::ranges::any_of(parsed_.path_to(site), [&](DirectiveRef line) {
            return scenarios_.text().opens_branch(line) && !scenarios_.text().defines_own_macro(line);
        });
    }

    void check_threshold(const std::string& name, TokenRef site) {
        const ReleaseSet& lacking = releases_lacking(name);
        const ReleaseSet active = lacking.empty() ? ReleaseSet() : scenarios_.releases_where_active(site);
        ReleaseSet exposed;
        std::ranges::set_intersection(active, lacking, std::inserter(exposed, exposed.end()));
        if (exposed.empty() || active == scenarios_.releases()) {
            return;
        }
        const ReleaseSet& hopeless = hopeless_releases();
        const auto first = std::ranges::find_if(exposed, [&](Release release) { return !hopeless.contains(release); });
        if (first == exposed.end() || has_stand_in(name, site, *first)) {
            return;
        }
        const std::vector<const Replay*>& others = scenarios_.alternatives();
        const Replay& other = **std::ranges::find_if(others, [&](const Replay* one) { return !one->is_active(site); });
        const std::optional<Chain> chain = trace_chain(scenarios_, site, parsed_, other);
        if (!chain || std::ranges::any_of(chain->tests, [&](const VersionTest& test) {
                return faulty_lines_.contains(test.operator_site.directive_ref());
            })) {
            return;
        }
        std::optional<Suspect> suspect =
            misplaced_threshold(scenarios_, chain->tests, site, Activity::skipped, lacking, *first);
        if (!suspect) {
            return;
        }
        suspect->reason = fmt::format("this guard lets {} be used on {}, where it does not exist", name,
                                      scenarios_.describe(exposed));
        if (Finding* const finding = warn(*suspect)) {
            finding->notes = {{scenarios_.text().place_of(site), fmt::format("{} is used here", name)}};
        }
    }

    void check_thresholds() {
        std::set<std::tuple<const SourceFile*, std::size_t, std::string>> checked;
        for (const Use& use : context_.facts.uses) {
            const std::optional<TokenRef> site = site_of_use(use);
            if (!site || site->directive_ref() || !may_be_guarded(*site)) {
                continue;
            }
            const std::string name = context_.rules.history.plain_name(use.name);
            const std::size_t branch = scenarios_.text().outline(*site->file).around_token(site->token);
            // Under another spelling, a macro of the project's may choose the name by release.
            if (site->spelling() == unqualified(name) && checked.emplace(site->file, branch, name).second) {
                check_threshold(name, *site);
            }
        }
    }

    Scenarios& scenarios_;
    const Context& context_;
    const Replay& parsed_;
    FlagSource flags_;
    std::vector<Finding> findings_;
    std::set<DirectiveRef> faulty_lines_;
    std::map<std::string, ReleaseSet> lacking_;
    std::optional<ReleaseSet> hopeless_;
};

} // namespace

std::vector<Finding> Guards::check_guards(FlagSource flags) const {
    if (scenarios_->context().facts.sdk_headers.empty() || !scenarios_->tests_release()) {
        return {};
    }
    return Checker(*scenarios_, flags).run();
}

} // namespace gpucompat
