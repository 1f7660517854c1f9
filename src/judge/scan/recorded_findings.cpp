#include "judge/scan/recorded_findings.h"

#include "base/syntax/text.h"
#include "commands/build/running/recording_log.h"
#include "commands/build/running/recording_origin.h"
#include "judge/analysis/build_values.h"

#include <fmt/format.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t shown_log_lines = 15;

class BuildJudge {
public:
    BuildJudge(const ScanOptions& options, const Catalog& catalog, const RecordedBuild& build, Report& report)
        : options_(options), catalog_(catalog), build_(build), report_(report) {}

    void judge(Release target, Release platform) {
        const Recording& recording = build_.recordings.at(target);
        add_refusals(recording, target, platform);
        for (const std::string& gap : recording.gaps) {
            report_.unchecked.push_back(
                {".", {target}, "the build was not followed in full: " + gap, UncheckedKind::failed_build});
        }
        if (!recording.adopted_package.empty()) {
            report_.assumptions.push_back({AssumptionKind::library,
                                           recording.adopted_package,
                                           "this environment, as if it were built for each target's CUDA",
                                           {target}});
        }
        if (const std::optional<std::string> shortfall = harmless_shortfall(recording)) {
            report_.findings.push_back({.rule = "scan/build-not-finished",
                                        .kind = FindingKind::advisory,
                                        .severity = Severity::note,
                                        .place = {build_.file.empty() ? "." : display_path(build_.file, report_.root)},
                                        .targets = {target},
                                        .message = *shortfall + ", so what it did not compile was only read"});
        } else if (!recording.has_passed()) {
            add_failure(recording, target);
        }
    }

private:
    /// Why a build that was found did not show all, if the release has no part in that.
    std::optional<std::string> harmless_shortfall(const Recording& recording) const {
        if (build_.reach == RecordedBuild::Reach::whole || recording.timed_out) {
            return std::nullopt;
        }
        if (recording.has_passed()) {
            return build_.command.empty() ? "no build was found"
                                          : "the build was not found to compile all the GPU code";
        }
        const std::set<std::string> failures = failures_in_log(recording);
        const std::optional<std::string> lack = lack_in_log(recording);
        std::set<int> majors;
        for (const auto& [target, other] : build_.recordings) {
            if (!std::ranges::includes(failures_in_log(other), failures) || other.has_passed()) {
                return std::nullopt;
            }
            majors.insert(target.major);
        }
        if (lack) {
            return "the build lacks " + *lack;
        }
        if (build_.reach == RecordedBuild::Reach::part && !failures.empty() &&
            (recording.is_blind || majors.size() > 1)) {
            return fmt::format("a part of the build fails whatever the release ({})", *failures.begin());
        }
        return std::nullopt;
    }

    std::string text_of(const fs::path& script) const {
        return options_.overlay.contains(script) ? options_.overlay.at(script) : read_file(script);
    }

    void add_refusals(const Recording& recording, Release target, Release platform) {
        Overlay scripts;
        for (const fs::path& script : recording.refused.empty() ? std::vector<fs::path>() : recording.scripts) {
            scripts[script] = text_of(script);
        }
        // The files of one folder with one list of values have it from one place.
        std::set<std::tuple<Refusal, fs::path, std::vector<std::string>>> placed;
        std::set<std::tuple<std::string, unsigned, std::string>> reported;
        for (const RefusedUse& use : recording.refused) {
            if (!placed.emplace(use.refusal, use.source.parent_path(), use.beside).second) {
                continue;
            }
            Finding finding = refusal_finding(use.refusal, platform, catalog_);
            finding.targets = {target};
            const std::optional<WrittenValue> written = find_written_value(use, scripts);
            if (written && !find_written_value(use, {{"", build_.command}})) {
                finding.place = {display_path(written->file, report_.root), written->line, written->column};
                finding.length = written->length;
                finding.source_line = written->source_line;
            } else {
                const std::vector<RecordedCommand>& commands = recording.compiled.commands;
                finding.place = {display_path(!use.source.empty() ? use.source
                                              : !commands.empty() ? commands.front().file
                                                                  : report_.root / ".",
                                              report_.root)};
            }
            // compute_61 and sm_61 are one cause.
            const std::string number = use.refusal.value.substr(use.refusal.value.find('_') + 1);
            if (reported.emplace(finding.place.file, finding.place.line, number).second) {
                report_.findings.push_back(std::move(finding));
            }
        }
    }

    /// A build file that stops on one release and lets another through has refused that release.
    void add_failure(const Recording& recording, Release target) {
        const bool passes_elsewhere = std::ranges::any_of(build_.recordings, [target](const auto& other) {
            return other.first.family == target.family && other.second.has_passed();
        });
        const std::optional<BuildStop> stop =
            !recording.timed_out && recording.gaps.empty() ? stop_in_log(recording) : std::nullopt;
        if (stop && (passes_elsewhere || stop->blames_release)) {
            report_.findings.push_back({.rule = id_of(target.family) + "/refused",
                                        .kind = FindingKind::refused,
                                        .place = {display_path(stop->file, report_.root), stop->line},
                                        .targets = {target},
                                        .message = "the build stops here: " + stop->message});
        }
        const std::optional<std::string> lack = lack_in_log(recording);
        const std::string ending =
            recording.timed_out ? fmt::format("the build was stopped after {} seconds; --build-timeout gives it longer",
                                              options_.build_time_limit.count())
                                : fmt::format("the build failed with status {}{}", recording.status,
                                              lack ? ", for lack of " + *lack : "");
        const std::string log = end_of_log(recording.log, shown_log_lines);
        report_.unchecked.push_back({".",
                                     {target},
                                     log.empty() ? ending : ending + "; below is the end of its log\n" + log,
                                     UncheckedKind::failed_build});
    }

    const ScanOptions& options_;
    const Catalog& catalog_;
    const RecordedBuild& build_;
    Report& report_;
};

} // namespace

void add_recorded_findings(Report& report, const RecordedBuild& build, const Targets& targets,
                           const ScanOptions& options, const Catalog& catalog) {
    BuildJudge judge(options, catalog, build, report);
    for (const auto& [target, recording] : build.recordings) {
        const Family platform = platform_of(target.family);
        judge.judge(target, platform == target.family ? target : targets.companion(platform));
    }
}

} // namespace gpucompat
