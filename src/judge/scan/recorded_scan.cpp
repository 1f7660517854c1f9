#include "judge/scan/recorded_scan.h"

#include "judge/scan/recorded_findings.h"
#include "judge/scan/target_builds.h"

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// What the builds leave to be judged on one target.
struct BuildCoverage {
    std::optional<RecordedCommands> compiled; ///< Nothing if no build came to the GPU code.
    std::set<fs::path> unreached;             ///< The GPU sources behind a part that failed.
    bool has_failed = false;

    friend bool operator==(const BuildCoverage&, const BuildCoverage&) = default;
};

BuildCoverage coverage_on(Release target, const std::vector<RecordedBuild>& builds, const ScanOptions& options) {
    BuildCoverage coverage;
    for (const RecordedBuild& build : builds) {
        if (!build.recordings.contains(target)) {
            continue;
        }
        const Recording& recording = build.recordings.at(target);
        coverage.has_failed |= !recording.has_passed();
        if (build.reach != RecordedBuild::Reach::whole) {
            coverage.unreached.insert(build.sources.begin(), build.sources.end());
        }
        if (build.reach != RecordedBuild::Reach::nothing) {
            RecordedCommands& all = coverage.compiled ? *coverage.compiled : coverage.compiled.emplace();
            std::ranges::copy(recording.compiled.commands, std::back_inserter(all.commands));
            all.generated.insert(recording.compiled.generated.begin(), recording.compiled.generated.end());
            all.may_lack_libraries = options.build_command == automatic_build;
        }
    }
    for (std::size_t i = 0; coverage.compiled && i < coverage.compiled->commands.size(); ++i) {
        coverage.unreached.erase(coverage.compiled->commands[i].file);
    }
    return coverage;
}

template <typename Item>
void keep_to(const ReleaseSet& releases, std::vector<Item>& items) {
    for (Item& item : items) {
        std::erase_if(item.targets, [&releases](Release target) { return !releases.contains(target); });
    }
    std::erase_if(items, [](const Item& item) { return item.targets.empty(); });
}

/// What a scan that runs nothing says of these releases.
Report report_of_reading(ScanOptions options, const ReleaseSet& releases) {
    options.build_command.clear();
    Report report = scan(options);
    std::erase_if(report.targets, [&releases](const Target& target) { return !releases.contains(target.release); });
    std::erase_if(report.inferred_targets, [&releases](Release target) { return !releases.contains(target); });
    keep_to(releases, report.findings);
    keep_to(releases, report.unchecked);
    keep_to(releases, report.unchecked_behind_errors);
    keep_to(releases, report.assumptions);
    for (Unchecked& unchecked : report.unchecked) {
        unchecked.kind = unchecked.kind == UncheckedKind::unknown_build ? UncheckedKind::failed_build : unchecked.kind;
    }
    return report;
}

Report report_on(const BuildCoverage& coverage, const ReleaseSet& releases, ScanOptions options) {
    if (!coverage.compiled) {
        return report_of_reading(std::move(options), releases);
    }
    Report report = scan_recorded(options, *coverage.compiled, releases);
    if (coverage.has_failed) {
        // The failure says better why nothing was compiled.
        std::erase_if(report.unchecked, [](const Unchecked& each) { return each.kind == UncheckedKind::no_code; });
        report.inferred_targets = releases;
    }
    if (!coverage.unreached.empty()) {
        options.affected_by = coverage.unreached;
        append(report, report_of_reading(std::move(options), releases));
    }
    return report;
}

} // namespace

Report scan_build(const ScanOptions& options) {
    const Rules rules(options.rule_directories);
    ScanOptions whole = options;
    whole.affected_by.reset();
    const Project inferred =
        infer_project(whole, [&rules](std::string_view spelled) { return rules.history.family_of_header(spelled); });
    const Targets targets(options, inferred, rules);
    const std::vector<RecordedBuild> builds = record_builds(options, inferred, targets, rules);

    ScanOptions pinned = options;
    pinned.targets.clear();
    std::vector<std::pair<BuildCoverage, ReleaseSet>> alike;
    for (const Release target : targets.releases()) {
        pinned.targets += (pinned.targets.empty() ? "" : ",") + id_of(target);
        BuildCoverage coverage = coverage_on(target, builds, options);
        const auto same = std::ranges::find_if(alike, [&](const auto& group) { return group.first == coverage; });
        (same != alike.end() ? *same : alike.emplace_back(std::move(coverage), ReleaseSet())).second.insert(target);
    }
    Report report = {.root = inferred.root};
    for (const auto& [coverage, releases] : alike) {
        append(report, report_on(coverage, releases, pinned));
    }
    for (const RecordedBuild& build : builds) {
        if (options.shard.index == 1) {
            add_recorded_findings(report, build, targets, options, rules.catalog);
        }
    }
    settle(report);
    return report;
}

} // namespace gpucompat
