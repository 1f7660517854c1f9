#include "judge/scan/recorded_scan.h"

#include "commands/build/running/recording_log.h"
#include "commands/build/running/recording_origin.h"
#include "judge/analysis/build_values.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

constexpr std::size_t shown_log_lines = 15;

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

/// Why a build that was found did not show all, if the release has no part in that.
std::optional<std::string> harmless_shortfall(const RecordedBuild& build, const Recording& recording) {
    if (build.reach == RecordedBuild::Reach::whole || recording.timed_out) {
        return std::nullopt;
    }
    if (recording.has_passed()) {
        return build.command.empty() ? "no build was found" : "the build was not found to compile all the GPU code";
    }
    const std::set<std::string> failures = failures_in_log(recording);
    const std::optional<std::string> lack = lack_in_log(recording);
    std::set<int> majors;
    for (const auto& [target, other] : build.recordings) {
        if (!std::ranges::includes(failures_in_log(other), failures) || other.has_passed()) {
            return std::nullopt;
        }
        majors.insert(target.major);
    }
    if (lack) {
        return "the build lacks " + *lack;
    }
    if (build.reach == RecordedBuild::Reach::part && !failures.empty() && (recording.is_blind || majors.size() > 1)) {
        return fmt::format("a part of the build fails whatever the release ({})", *failures.begin());
    }
    return std::nullopt;
}

void add_refusals(Report& report, const RecordedBuild& build, Release target, Release platform, const Overlay& overlay,
                  const Catalog& catalog) {
    const Recording& recording = build.recordings.at(target);
    Overlay scripts;
    for (const fs::path& script : recording.refused.empty() ? std::vector<fs::path>() : recording.scripts) {
        scripts[script] = overlay.contains(script) ? overlay.at(script) : read_file(script);
    }
    // The files of one folder with one list of values have it from one place.
    std::set<std::tuple<Refusal, fs::path, std::vector<std::string>>> placed;
    std::set<std::tuple<std::string, unsigned, std::string>> reported;
    for (const RefusedUse& use : recording.refused) {
        if (!placed.emplace(use.refusal, use.source.parent_path(), use.beside).second) {
            continue;
        }
        Finding finding = refusal_finding(use.refusal, platform, catalog);
        finding.targets = {target};
        const std::optional<WrittenValue> written = find_written_value(use, scripts);
        if (written && !find_written_value(use, {{"", build.command}})) {
            finding.place = {display_path(written->file, report.root), written->line, written->column};
            finding.length = written->length;
            finding.source_line = written->source_line;
        } else {
            const std::vector<RecordedCommand>& commands = recording.compiled.commands;
            finding.place = {display_path(!use.source.empty() ? use.source
                                          : !commands.empty() ? commands.front().file
                                                              : report.root / ".",
                                          report.root)};
        }
        // compute_61 and sm_61 are one cause.
        const std::string number = use.refusal.value.substr(use.refusal.value.find('_') + 1);
        if (reported.emplace(finding.place.file, finding.place.line, number).second) {
            report.findings.push_back(std::move(finding));
        }
    }
}

/// A build file that stops on one release and lets another through has refused that release.
void add_failure(Report& report, const RecordedBuild& build, Release target, const ScanOptions& options) {
    const Recording& recording = build.recordings.at(target);
    const bool passes_elsewhere = std::ranges::any_of(build.recordings, [target](const auto& other) {
        return other.first.family == target.family && other.second.has_passed();
    });
    const std::optional<BuildStop> stop =
        !recording.timed_out && recording.gaps.empty() ? stop_in_log(recording) : std::nullopt;
    if (stop && (passes_elsewhere || stop->blames_release)) {
        report.findings.push_back({.rule = id_of(target.family) + "/refused",
                                   .kind = FindingKind::refused,
                                   .place = {display_path(stop->file, report.root), stop->line},
                                   .targets = {target},
                                   .message = "the build stops here: " + stop->message});
    }
    const std::optional<std::string> lack = lack_in_log(recording);
    const std::string ending =
        recording.timed_out
            ? fmt::format("the build was stopped after {} seconds; --build-timeout gives it longer",
                          options.build_time_limit.count())
            : fmt::format("the build failed with status {}{}", recording.status, lack ? ", for lack of " + *lack : "");
    const std::string log = end_of_log(recording.log, shown_log_lines);
    report.unchecked.push_back({".",
                                {target},
                                log.empty() ? ending : ending + "; below is the end of its log\n" + log,
                                UncheckedKind::failed_build});
}

/// Adds what a build's commands and its ending say, apart from what the parses of its sources do.
void add_recorded_findings(Report& report, const RecordedBuild& build, const Targets& targets,
                           const ScanOptions& options, const Catalog& catalog) {
    for (const auto& [target, recording] : build.recordings) {
        add_refusals(report, build, target, targets.platform_for(target), options.overlay, catalog);
        for (const std::string& gap : recording.gaps) {
            report.unchecked.push_back(
                {".", {target}, "the build was not followed in full: " + gap, UncheckedKind::failed_build});
        }
        if (const std::optional<std::string> shortfall = harmless_shortfall(build, recording)) {
            report.findings.push_back({.rule = "scan/build-not-finished",
                                       .kind = FindingKind::advisory,
                                       .severity = Severity::note,
                                       .place = {build.file.empty() ? "." : display_path(build.file, report.root)},
                                       .targets = {target},
                                       .message = *shortfall + ", so what it did not compile was only read"});
        } else if (!recording.has_passed()) {
            add_failure(report, build, target, options);
        }
    }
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
