#include "scan/check.h"

#include "predict/generated_headers.h"
#include "scan/witness.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

using Passes = std::vector<std::unique_ptr<Pass>>;

bool has_error(const Judgement& verdict) {
    return std::ranges::count(verdict.findings, Severity::error, &Finding::severity) > 0;
}

/// Whether the branches that this parse took lead to another platform's headers, and not to the target's.
bool is_for_other_platform(const Pass& pass) {
    return !pass.facts.reaches_sdk && std::ranges::any_of(pass.facts.inclusions, [&](const Inclusion& inclusion) {
        const std::optional<Family> family = pass.context.rules.history.family_of_header(inclusion.spelled);
        return inclusion.owner != Owner::project && family &&
               platform_of(*family) != platform_of(pass.context.release.family);
    });
}

class Check {
public:
    Check(const Workspace& workspace, const BehaviourRules& behaviour)
        : workspace_(workspace), behaviour_(behaviour), file_(display_path(workspace.unit.file, workspace.root)) {}

    Checked run(const ReleaseSet& releases, Caching caching) {
        std::vector<Release> pending;
        for (const Release release : releases) {
            std::ranges::move(judge_flags(workspace_.unit, release, workspace_.rules.catalog, workspace_.root),
                              std::back_inserter(checked_.report.findings));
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
        while (!pending.empty()) {
            const Release release = pending.back();
            pending.pop_back();
            const HeaderSet headers = workspace_.targets.headers_for(
                release, is_parsed(release) ? Evidence::parsed : Evidence::predicted, workspace_.unit);
            const Passes passes = run_passes(workspace_, headers);
            ReleaseSet sharers = {release};
            if (caching == Caching::on) {
                sharers.merge(take_alike(passes, pending));
            }
            for (const std::unique_ptr<Pass>& pass : passes) {
                add_dependencies(*pass);
                add_verdict(*pass, sharers);
            }
        }
        return std::move(checked_);
    }

private:
    bool is_parsed(Release release) const { return workspace_.targets.toolkit_of(release) != nullptr; }

    /// Takes from `pending` the predicted releases for which these passes serve as well.
    ReleaseSet take_alike(const Passes& passes, std::vector<Release>& pending) const {
        ReleaseSet alike;
        const Pass& first = *passes.front();
        const Release own = first.context.release;
        if (std::ranges::all_of(pending, [this](Release release) { return is_parsed(release); })) {
            return alike;
        }
        // Real headers serve only as far as the history describes them.
        const bool lacks_component = std::ranges::any_of(first.facts.inclusions, [&](const Inclusion& inclusion) {
            return inclusion.resolved.empty() && workspace_.rules.history.family_of_header(inclusion.spelled);
        });
        if (is_parsed(own) && (!can_predict(workspace_.rules.history, own) || lacks_component ||
                               !first.footprint().limits_on(own).empty())) {
            return alike;
        }
        std::vector<HeaderImage> images(passes.size());
        std::ranges::transform(passes, images.begin(),
                               [own](const std::unique_ptr<Pass>& pass) { return pass->image_on(own); });
        std::erase_if(pending, [&](Release release) {
            bool is_alike = !is_parsed(release);
            for (std::size_t i = 0; i < passes.size() && is_alike; ++i) {
                const HeaderImage there = passes[i]->image_on(release);
                is_alike =
                    there.key == images[i].key && std::ranges::includes(there.spare_headers, images[i].spare_headers);
            }
            return is_alike && alike.insert(release).second;
        });
        return alike;
    }

    void add_unchecked(std::string reason, const ReleaseSet& releases) {
        checked_.report.unchecked.push_back({file_, releases, std::move(reason)});
    }

    void add_findings(std::vector<Finding> findings, const ReleaseSet& releases) {
        for (Finding& finding : findings) {
            finding.targets = releases;
            checked_.report.findings.push_back(std::move(finding));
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
        if (workspace_.unit.flag_source == FlagSource::inferred) {
            add_findings(pass.guards.hidden_gpu_code(), releases);
        }
        Judgement verdict = judge(pass.trial);
        if (!pass.facts.reaches_sdk && verdict.findings.empty() && verdict.trust != Trust::partial) {
            return;
        }
        report.checked_files.insert(file_);
        if (verdict.trust != Trust::partial && workspace_.role == Role::source) {
            settle_doubts(pass, verdict);
        }
        for (const OpenError& doubt : verdict.doubts) {
            if (doubt.may_hide_sdk && verdict.unchecked.empty() && !has_error(verdict)) {
                verdict.unchecked.insert(fmt::format("{}:{} does not parse, which may hide a use of the SDK: {}",
                                                     doubt.finding.place.file, doubt.finding.place.line,
                                                     doubt.finding.message));
            } else {
                report.ignored_errors.insert({doubt.finding.place, doubt.finding.message});
            }
        }
        add_findings(std::move(verdict.findings), releases);
        for (const std::string& reason : verdict.unchecked) {
            add_unchecked(reason, releases);
        }
        if (pass.trial.evidence == Evidence::predicted) {
            add_limits(pass, releases);
        }
        add_where_concerned(pass.guards.check_guards(workspace_.unit.flag_source), releases);
        add_where_concerned(behaviour_.check(pass.context), releases);
        for (const Use& use : pass.facts.uses) {
            const Component* const component = layout_of(Family::cuda).component_of(use.header);
            if (use.is_function && component != nullptr && component->name == "driver") {
                report.driver_symbols.insert(workspace_.rules.history.plain_name(use.name));
            }
        }
    }

    /// After a finding, any other error may be its echo, which would build on another release too. And where the
    /// history falls short, the error may come from what stands in for the real headers.
    void settle_doubts(const Pass& pass, Judgement& verdict) const {
        const bool is_guessed = pass.trial.evidence == Evidence::predicted && !verdict.doubts.empty() &&
                                !pass.footprint().limits_on(pass.context.release).empty();
        if (!has_error(verdict) && !is_guessed) {
            seek_witnesses(workspace_, pass, verdict);
        }
    }

    void add_limits(const Pass& pass, const ReleaseSet& releases) {
        for (const Release release : releases) {
            add_findings(pass.footprint().absent_borrowed_names(release), {release});
            const bool is_packaged = workspace_.rules.history.extracted_releases(release.family).contains(release);
            for (const std::string& limit : pass.footprint().limits_on(release)) {
                add_unchecked(limit + (is_packaged
                                           ? fmt::format("; `gpucompat sdk install {}` settles it", id_of(release))
                                           : "; `gpucompat sdk add DIR` with that release's headers settles it"),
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
    Checked checked_;
};

} // namespace

Checked check_unit(const Workspace& workspace, const ReleaseSet& releases, const BehaviourRules& behaviour,
                   Caching caching) {
    return Check(workspace, behaviour).run(releases, caching);
}

} // namespace gpucompat
