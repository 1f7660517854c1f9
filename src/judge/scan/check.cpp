#include "judge/scan/check.h"

#include "judge/analysis/findings.h"
#include "knowledge/predict/generated_headers.h"
#include "knowledge/rules/compilers.h"
#include "knowledge/rules/conventions.h"
#include "knowledge/rules/differences.h"
#include "knowledge/rules/pytorch.h"
#include "machine/toolchain/host_gcc.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

bool has_error(const Judgement& judgement) {
    return std::ranges::count(judgement.findings, Severity::error, &Finding::severity) > 0;
}

/// Whether the branches that this parse took lead to another platform's headers, and not to the target's.
bool is_for_other_platform(const Pass& pass) {
    return pass.facts.sdk_headers.empty() &&
           std::ranges::any_of(pass.facts.inclusions, [&](const Inclusion& inclusion) {
               const std::optional<Family> family = pass.context.rules.history.family_of_header(inclusion.spelled);
               return inclusion.owner != Owner::project && family &&
                      platform_of(*family) != platform_of(pass.context.release.family);
           });
}

/// Whether the code that was parsed spells a name like the SDK's.
bool names_sdk(const Context& context) {
    return std::ranges::any_of(context.sources.find_all(context.facts.project_files), [&](const SourceFile* file) {
        return std::ranges::any_of(file->tokens(), [&](const Token& token) {
            return token.kind == TokenKind::identifier && platform_by_prefix(token.text) &&
                   context.is_active(file->path(), token.offset);
        });
    });
}

class Check {
public:
    Check(const Workspace& workspace, const BehaviourRules& behaviour)
        : workspace_(workspace), behaviour_(behaviour), file_(display_path(workspace.unit.file, workspace.root)) {}

    Checked run(const ReleaseSet& releases, Caching caching) {
        std::vector<Release> pending;
        for (const Release release : releases) {
            if (is_parsed(release)) {
                pending.push_back(release);
            } else if (can_predict(workspace_.rules.history, release)) {
                pending.insert(pending.begin(), release);
            } else {
                add_unchecked(
                    "this release is newer than the history; name its headers with --sdk or `gpucompat sdk add`",
                    {release});
            }
        }
        std::vector<ReleaseSet> served; // By each of the passes.
        for (const std::size_t count = pending.size(); !pending.empty();) {
            const Release release = pending.back();
            pending.pop_back();
            const HeaderSet headers = workspace_.targets.headers_for(release, workspace_.unit);
            Passes passes = run_passes(workspace_, headers);
            if (workspace_.may_amend && pending.size() + 1 == count && amend(*passes.front())) {
                break;
            }
            ReleaseSet sharers = {release};
            if (caching == Caching::on) {
                sharers.merge(take_alike(passes, pending));
            }
            std::ranges::move(passes, std::back_inserter(passes_));
            served.resize(passes_.size(), sharers);
        }
        for (std::size_t i = 0; i < passes_.size(); ++i) {
            add_dependencies(*passes_[i]);
            add_verdict(*passes_[i], served[i]);
        }
        return std::move(checked_);
    }

private:
    bool is_parsed(Release release) const { return workspace_.targets.toolkit_of(release) != nullptr; }

    IsFixed fixed_macros() const {
        return [this](std::string_view name) { return sets_macro(workspace_.unit, name); };
    }

    bool amend(const Pass& pass) {
        Unit unit = workspace_.unit;
        for (const std::string& definition : pass.guards.demanded_switches(fixed_macros())) {
            assume_defined(unit, definition);
        }
        const bool lacks_header = std::ranges::count(pass.facts.inclusions, "", &Inclusion::resolved) > 0;
        for (const std::string& header : lacks_header ? judge(pass.parsed).needed_headers : std::set<std::string>()) {
            unit.arguments.push_back("-include" + header);
        }
        if (unit.arguments.size() > workspace_.unit.arguments.size()) {
            add_dependencies(pass);
            checked_.amended = std::move(unit);
        }
        return checked_.amended.has_value();
    }

    /// Takes from `pending` the predicted releases for which these passes serve as well.
    ReleaseSet take_alike(const Passes& passes, std::vector<Release>& pending) const {
        ReleaseSet alike;
        const Pass& first = *passes.front();
        const Release own = first.context.release;
        if (std::ranges::all_of(pending, [this](Release release) { return is_parsed(release); }) ||
            has_real_templates(first.parsed)) {
            return alike;
        }
        // Real headers serve only as far as the history describes them.
        const bool lacks_component = std::ranges::any_of(first.facts.inclusions, [&](const Inclusion& inclusion) {
            return inclusion.resolved.empty() && workspace_.rules.history.family_of_header(inclusion.spelled);
        });
        if (is_parsed(own) && (workspace_.rules.history.is_past_headers(own) || lacks_component ||
                               !first.footprint().limits_on(own, Footprint::Scope::described).empty())) {
            return alike;
        }
        std::vector<std::uint64_t> images(passes.size());
        std::ranges::transform(passes, images.begin(),
                               [own](const std::unique_ptr<Pass>& pass) { return pass->image_on(own); });
        std::erase_if(pending, [&](Release release) {
            return !is_parsed(release) &&
                   !(first.footprint().borrows_headers() && workspace_.targets.has_fetched_library(release)) &&
                   std::ranges::equal(
                       passes, images, {},
                       [release](const std::unique_ptr<Pass>& pass) { return pass->image_on(release); }) &&
                   alike.insert(release).second;
        });
        return alike;
    }

    void add_unchecked(std::string reason, const ReleaseSet& releases, UncheckedKind kind = UncheckedKind::limit) {
        checked_.report.unchecked.push_back({file_, releases, std::move(reason), kind});
    }

    void add_findings(std::vector<Finding> findings, const ReleaseSet& releases) {
        for (Finding& finding : findings) {
            finding.targets = releases;
            checked_.report.findings.push_back(std::move(finding));
        }
    }

    /// A release that is predicted from older headers may have what they lack.
    void add_judged(std::vector<Finding> findings, const ReleaseSet& releases) {
        for (Finding& finding : findings) {
            ReleaseSet certain;
            for (const Release release : releases) {
                if (!is_parsed(release) && may_be_new(finding, release, workspace_.rules.history)) {
                    add_unchecked(
                        fmt::format("{} may be new in this release; name its headers with --sdk", finding.symbol),
                        {release});
                } else {
                    certain.insert(release);
                }
            }
            if (!certain.empty()) {
                add_findings({std::move(finding)}, certain);
            }
        }
    }

    /// For findings that name all the releases that they concern.
    void add_where_concerned(std::vector<Finding> findings, const ReleaseSet& releases) {
        const Release newest = *workspace_.rules.catalog.releases(releases.begin()->family).rbegin();
        for (Finding& finding : findings) {
            ReleaseSet concerned;
            std::ranges::copy_if(releases, std::inserter(concerned, concerned.end()), [&](Release release) {
                return finding.targets.contains(release) || finding.targets.contains(std::min(release, newest));
            });
            if (!concerned.empty()) {
                add_findings({std::move(finding)}, concerned);
            }
        }
    }

    void add_verdict(const Pass& pass, const ReleaseSet& releases) {
        Report& report = checked_.report;
        for (const auto& [path, skipped] : pass.facts.project_files) {
            report.project_files.insert(display_path(path, workspace_.root));
        }
        if (is_for_other_platform(pass)) {
            return;
        }
        if (workspace_.unit.flag_source != FlagSource::database && !workspace_.is_only_warned) {
            add_hidden_code(pass, releases);
        }
        Judgement judgement = judge(pass.parsed);
        const bool may_use_sdk =
            judgement.trust == Trust::partial && (!judgement.unchecked.empty() || names_sdk(pass.context));
        if (pass.facts.sdk_headers.empty() && judgement.findings.empty() && !may_use_sdk && !workspace_.unit.pytorch) {
            return;
        }
        report.checked_files.insert(file_);
        if (workspace_.role == Role::source) {
            settle_doubts(pass, judgement);
        }
        for (const Substitute& substitute : workspace_.targets.substitutes_on(pass.context.release)) {
            if (std::optional<Assumption> assumption = allow_for_substitute(substitute, pass.context, judgement)) {
                report.assumptions.push_back(std::move(*assumption));
            }
        }
        add_open_errors(pass, judgement, releases);
        add_assumptions(pass, judgement, releases);
        add_judged(std::move(judgement.findings), releases);
        for (const Release release : releases) {
            if (!pass.facts.kernels.empty() && workspace_.role == Role::source) {
                Judgement device = judge_device_code(pass.parsed, pass.device_target(release));
                add_findings(std::move(device.findings), {release});
                for (const auto& [reason, kind] : device.unchecked) {
                    add_unchecked(reason, {release}, kind);
                }
            }
            for (const auto& [reason, kind] : judgement.unchecked) {
                const bool is_settled_by_fetch = judgement.lacks_component && workspace_.targets.could_fetch(release);
                add_unchecked(reason + (is_settled_by_fetch ? "; add --fetch" : ""), {release}, kind);
            }
        }
        add_limits(pass, releases);
        add_where_concerned(pass.guards.check_guards(workspace_.unit.flag_source), releases);
        add_where_concerned(judge_kernel_templates(pass.parsed), releases);
        add_where_concerned(check_behaviour(behaviour_, pass.context), releases);
        for (const Use& use : pass.facts.uses) {
            const Component* const component = layout_of(Family::cuda).component_of(use.header);
            if (use.is_function && component != nullptr && component->name == "driver") {
                report.driver_symbols.insert(workspace_.rules.history.plain_name(use.name));
            }
        }
    }

    /// Code that is not alike on all the targets gets a parse of its own. Of the rest the user is only told.
    void add_hidden_code(const Pass& pass, const ReleaseSet& releases) {
        // What was written for an old release may be broken on every target alike.
        ReleaseSet compared = workspace_.targets.releases_of(pass.context.release.family);
        compared.insert(*workspace_.rules.history.extracted_releases(pass.context.release.family).begin());
        ApiDifferences differences(workspace_.rules.history, workspace_.rules.catalog, compared);
        for (HiddenCode& code : pass.guards.hidden_code(fixed_macros())) {
            const bool differs = std::ranges::any_of(code.ranges, [&](const CodeRange& range) {
                return std::ranges::any_of(std::views::iota(range.first, range.end), [&](std::size_t token) {
                    return !pass.facts.declared_names.contains(range.file->spelling(token)) &&
                           differences.differs_at(*range.file, token);
                });
            });
            if (differs) {
                checked_.untried_switches.insert(code.switches);
            } else {
                add_findings(std::move(code.notes), releases);
            }
        }
    }

    void add_open_errors(const Pass& pass, Judgement& judgement, const ReleaseSet& releases) {
        const std::optional<std::string> reason =
            judgement.unchecked.empty()
                ? reason_unchecked(pass.parsed, judgement, workspace_.targets.releases_of(releases.begin()->family))
                : std::nullopt;
        if (reason && has_error(judgement)) {
            checked_.report.unchecked_behind_errors.push_back({file_, releases, *reason});
        } else if (reason) {
            judgement.unchecked.emplace(*reason, UncheckedKind::unexplained);
        }
        for (const OpenError& open_error : judgement.open_errors) {
            checked_.report.ignored_errors.insert({open_error.finding.place, open_error.finding.message});
        }
        // These are no findings where a header is missing or no kernel comes to them, but a patch must not add one.
        for (const SideFault& call : pass.facts.side_faults) {
            if (call.use.header.empty() && call.caller == Side::device && !pass.parsed.architecture.empty() &&
                call.use.at.owner == Owner::project &&
                std::ranges::count(judgement.findings, describe_side_fault(call), &Finding::message) == 0) {
                checked_.report.ignored_errors.insert(
                    {pass.context.finding_at(call.use.at.file, call.use.at.offset, FindingKind::execution_space).place,
                     describe_side_fault(call)});
            }
        }
    }

    /// The headers that the project includes and the history had to write, though the release's others are real.
    static std::set<std::string> predicted_headers_of(const Pass& pass) {
        std::set<std::string> headers;
        for (const Inclusion& inclusion : pass.facts.inclusions) {
            if (inclusion.owner == Owner::sdk && pass.headers.predicted_headers.contains(inclusion.spelled)) {
                headers.insert(inclusion.spelled);
            }
        }
        return headers;
    }

    void add_assumptions(const Pass& pass, const Judgement& judgement, const ReleaseSet& releases) {
        std::vector<Assumption> assumptions = workspace_.unit.assumptions;
        for (const std::string& header : judgement.passed_over) {
            assumptions.push_back({AssumptionKind::missing_header, header,
                                   is_pytorch_header(header) && !workspace_.unit.pytorch
                                       ? "for a closer check, activate an environment that has PyTorch"
                                       : ""});
        }
        for (const std::string& header : predicted_headers_of(pass)) {
            assumptions.push_back({AssumptionKind::predicted_header, header, title_of(pass.context.release)});
        }
        for (const Inclusion& inclusion : pass.facts.inclusions) {
            const std::optional<Family> family = workspace_.rules.history.family_of_header(inclusion.spelled);
            if (inclusion.owner == Owner::system && family && platform_of(*family) != *family &&
                workspace_.targets.releases_of(*family).empty() && !is_parsed(workspace_.targets.companion(*family))) {
                assumptions.push_back({AssumptionKind::predicted_header, inclusion.spelled,
                                       title_of(workspace_.targets.companion(*family))});
            }
        }
        for (Assumption& assumption : assumptions) {
            assumption.targets = releases;
            checked_.report.assumptions.push_back(std::move(assumption));
        }
    }

    /// After a finding, any other error may be its echo, which would build on another release too. And where the
    /// history falls short, the error may come from what stands in for the real headers.
    void settle_doubts(const Pass& pass, Judgement& judgement) {
        const bool is_guessed = pass.parsed.evidence == Evidence::predicted && !judgement.open_errors.empty() &&
                                !pass.footprint().limits_on(pass.context.release).empty();
        if (has_error(judgement) || is_guessed) {
            return;
        }
        judge_guarded_errors(pass.parsed, judgement);
        if (!workspace_.is_only_warned) {
            seek_witnesses(workspace_, pass, passes_, witnesses_, judgement);
        }
    }

    void add_limits(const Pass& pass, const ReleaseSet& releases) {
        const Unit& unit = workspace_.unit;
        for (const Release release : releases) {
            for (const std::string& header : pass.facts.sdk_headers) {
                if (unit.language < Language::cuda &&
                    host_may_refuse(header, release, !is_parsed(release),
                                    unit.compiler == Compiler::gcc ? host_gcc().major : 0,
                                    year_of_standard(unit.standard))) {
                    add_unchecked(header + " is written for the GPU's compiler, and the host's may refuse it",
                                  {release});
                }
            }
            const bool is_own = release == pass.context.release;
            if (is_own && pass.parsed.evidence != Evidence::predicted && predicted_headers_of(pass).empty()) {
                continue;
            }
            if (!is_parsed(release)) {
                add_findings(pass.footprint().absent_borrowed_names(release), {release});
            }
            for (const std::string& limit :
                 pass.footprint().limits_on(release, is_own ? Footprint::Scope::predicted : Footprint::Scope::all)) {
                add_unchecked(limit + (workspace_.targets.could_fetch(release)
                                           ? "; add --fetch"
                                           : "; name that release's headers with --sdk"),
                              {release});
            }
        }
    }

    void add_dependencies(const Pass& pass) {
        Inputs& dependencies = checked_.dependencies;
        dependencies.files.insert(pass.facts.files_read.begin(), pass.facts.files_read.end());
        dependencies.spellings.insert(pass.facts.spelled_includes.begin(), pass.facts.spelled_includes.end());
        dependencies.directories.insert(pass.facts.searched_directories.begin(), pass.facts.searched_directories.end());
        for (const auto& [path, skipped] : pass.facts.project_files) {
            dependencies.directories.insert(std::filesystem::path(path).parent_path());
            const SourceFile* const file = workspace_.sources.find(path);
            for (std::size_t i = 0; file != nullptr && i < file->tokens().size(); ++i) {
                if (const Token& token = file->tokens()[i];
                    token.kind == TokenKind::header_name && token.text.size() > 2) {
                    dependencies.spellings.emplace(token.text.substr(1, token.text.size() - 2));
                }
            }
        }
    }

    const Workspace& workspace_;
    const BehaviourRules& behaviour_;
    std::string file_;
    Passes passes_;
    Passes witnesses_;
    Checked checked_;
};

} // namespace

Checked check_unit(const Workspace& workspace, const ReleaseSet& releases, const BehaviourRules& behaviour,
                   Caching caching) {
    return Check(workspace, behaviour).run(releases, caching);
}

} // namespace gpucompat
