#include "gpucompat/scan.h"

#include "base/cache/result_cache.h"
#include "base/io/build_info.h"
#include "base/io/digest.h"
#include "base/io/workers.h"
#include "base/syntax/text.h"
#include "judge/scan/build_findings.h"
#include "judge/scan/check.h"
#include "judge/scan/pytorch_targets.h"
#include "judge/scan/recorded_scan.h"
#include "knowledge/rules/migrations.h"
#include "knowledge/rules/rule_file.h"
#include "machine/toolchain/advisories.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

namespace gpucompat {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds progress_interval{5};
/// Ends the key of a result for text in memory, so that it does not push out that for the files.
constexpr const char* overlaid = "*";

/// One unit on one toolkit, with the releases that are predicted from that toolkit.
struct Job {
    const Way* way = nullptr;
    ReleaseSet releases;
    bool is_for_pytorch = false; ///< The verdict is on the PyTorch of its way.
};

Overlay overlay_for(const ScanOptions& options, const Project& project) {
    Overlay overlay = options.overlay;
    overlay.insert(project.filled_templates.begin(), project.filled_templates.end());
    return overlay;
}

class Scan {
public:
    /// With `recorded` commands, only `judged` get a verdict. The other targets still decide which errors count.
    explicit Scan(const ScanOptions& options, const RecordedCommands* recorded = nullptr, const ReleaseSet& judged = {})
        : options_(options), rules_(options.rule_directories), migrations_(rules_.catalog, options.rule_directories),
          behaviour_(rules_), builds_(options, project_root(options.paths), rules_.catalog),
          project_(load_project(options, std::bind_front(&History::family_of_header, &rules_.history), recorded)),
          planner_(options, project_, recorded == nullptr ? &builds_ : nullptr, rules_),
          targets_(options, project_, rules_), pytorch_(targets_, rules_.catalog),
          sources_(overlay_for(options, project_)), parser_overlay_(project_.parser_text),
          cache_(sources_.overlay(), project_.root),
          common_key_(build_identity() + targets_.description() + join(environment_directories(), ":")),
          recorded_(recorded), judged_(recorded != nullptr ? judged : targets_.releases()) {
        for (const RuleFile& file : rule_files("behaviour", options.rule_directories)) {
            common_key_ += file.content.dump();
        }
        common_key_ = digest_of(common_key_);
    }

    Report run() {
        report_.root = project_.root;
        BuildVerdict verdict(report_, recorded_ == nullptr ? &builds_ : nullptr, sources_, rules_.catalog);
        const std::vector<Job> jobs = plan_jobs();
        parser_overlay_.merge(planner_.parser_text);
        parser_overlay_.insert(sources_.overlay().begin(), sources_.overlay().end());
        run_jobs(jobs, verdict);
        for (auto& [way, part] : pytorch_.take_verdicts(sources_, project_.root)) {
            verdict.add_parse(*way, std::move(part));
        }
        if (options_.shard.index == 1) {
            add_project_notes();
            add_commands(verdict);
        }
        verdict.finish();
        if (has_written_) {
            ResultCache::trim(cache_directory(), {});
        }
        for (Finding& finding : report_.findings) {
            migrations_.advise(finding);
            const fs::path file = project_.root / finding.place.file;
            finding.generated = project_.filled_templates.contains(file) ||
                                (recorded_ != nullptr && recorded_->generated.contains(file)) ||
                                std::ranges::any_of(project_.generated_directories,
                                                    [&](const fs::path& folder) { return is_within(file, folder); });
        }
        add_toolchain_notes();
        settle(report_);
        return std::move(report_);
    }

private:
    /// Every shard makes the same plan, and takes its share of the files.
    std::vector<Job> plan_jobs() {
        std::map<fs::path, std::map<std::tuple<Family, const Toolkit*, std::size_t>, Job>> by_file;
        std::map<const Way*, std::size_t> numbers;
        for (const Release release : judged_) {
            const Plan& plan = planner_.plan_for(targets_.platform_for(release));
            report_.targets.push_back({release, targets_.evidence_for(release)});
            if (plan.is_inferred) {
                report_.inferred_targets.insert(release);
            }
            const bool is_pytorch = release.family == Family::torch;
            for (const Way* way : plan.ways) {
                if (is_judged_on(way->unit, release.family)) {
                    way = pytorch_.way_for(*way, release);
                    const std::size_t number = numbers.try_emplace(way, numbers.size()).first->second;
                    by_file[way->unit.file]
                        .try_emplace({release.family, targets_.base_of(release), number}, Job{way, {}, is_pytorch})
                        .first->second.releases.insert(is_pytorch ? targets_.platform_for(release) : release);
                }
            }
        }
        std::vector<Job> jobs;
        std::size_t index = 0;
        for (auto& [file, own] : by_file) {
            for (auto& [key, job] : own) {
                if (index % options_.shard.count + 1 == options_.shard.index) {
                    jobs.push_back(std::move(job));
                }
            }
            ++index;
        }
        return jobs;
    }

    void add_commands(BuildVerdict& verdict) {
        const auto is_affected = [this](const std::string& file) {
            return !options_.affected_by || options_.affected_by->contains(project_.root / file) ||
                   report_.checked_files.contains(file);
        };
        for (const Release release : judged_) {
            const Plan& plan = planner_.plan_for(targets_.platform_for(release));
            verdict.add_commands(plan, release, targets_.platform_for(release), is_affected);
            for (Finding& finding : judge_links(recorded_ != nullptr ? recorded_programs(release) : plan.programs,
                                                release, rules_, sources_, project_.root)) {
                finding.targets = {release};
                report_.findings.push_back(std::move(finding));
            }
            for (const DescribedBuild& build :
                 builds_.read(platform_of(release.family), targets_.platform_for(release))) {
                for (Finding& finding : pytorch_.judge_builder(build, release)) {
                    finding.source_line = builds_.line_at(finding.place);
                    report_.findings.push_back(std::move(finding));
                }
            }
        }
    }

    /// A run does not see which line of a build file links, but reading may.
    std::vector<BuildSource> recorded_programs(Release release) {
        std::vector<BuildSource> programs;
        for (const RecordedCommand& command : recorded_->commands) {
            if (!command.linkage.is_in_program || !builds_.concerns_scan(command.file)) {
                continue;
            }
            std::optional<Place>& link =
                programs.emplace_back(BuildSource{command.file, command.language, {}, command.linkage})
                    .linkage.without_cxx_library;
            for (const BuildCommand* const read :
                 link && link->file.empty() ? builds_.commands_for(command.file, targets_.platform_for(release))
                                            : std::vector<const BuildCommand*>()) {
                link = std::ranges::find(read->sources, command.file, &BuildSource::file)
                           ->linkage.without_cxx_library.value_or(*link);
            }
        }
        return programs;
    }

    std::string key_of(const Job& job) const {
        std::string key = fmt::format("{}\n{}\n{} {}\n", common_key_, identity_of(job.way->unit),
                                      job.way->is_lone_header, job.way->standing == Standing::unbuilt);
        for (const Release release : job.releases) {
            key += id_of(release) + (targets_.could_fetch(release) ? "+" : "");
        }
        // Which errors count, and which switches are tried, depends on what differs among them all.
        for (const Release release : targets_.releases()) {
            key += id_of(release);
        }
        return key;
    }

    void add_result(const Job& job, Report part, BuildVerdict& verdict) {
        job.is_for_pytorch ? pytorch_.add(*job.way, std::move(part)) : verdict.add_parse(*job.way, std::move(part));
    }

    void run_jobs(std::vector<Job> jobs, BuildVerdict& verdict) {
        std::erase_if(jobs, [&](const Job& job) {
            std::optional<Report> known;
            for (const char* const suffix : {"", overlaid}) {
                if (!known && options_.caching == Caching::on) {
                    known = cache_.find(key_of(job) + suffix);
                }
            }
            if (known) {
                add_result(job, std::move(*known), verdict);
            }
            return known.has_value();
        });
        if (jobs.empty()) {
            return;
        }
        has_written_ = options_.caching == Caching::on;
        progress_ = {0, jobs.size()};
        if (options_.caching == Caching::on) {
            std::map<const Unit*, std::size_t> releases;
            for (const Job& job : jobs) {
                releases[&job.way->unit] += job.releases.size();
            }
            Shortcuts shortcuts = {{releases, *project_.includes},
                                   {targets_.header_folder(), targets_.drafts(), Fingerprints(parser_overlay_, {})}};
            jobs = run_in_workers(jobs, &shortcuts, verdict);
        }
        run_in_workers(jobs, nullptr, verdict);
    }

    /// Returns those that crashed with precompiled headers, which a plain parse may still get through.
    std::vector<Job> run_in_workers(const std::vector<Job>& jobs, Shortcuts* shortcuts, BuildVerdict& verdict) {
        std::vector<Job> crashed;
        const auto work = [&](std::size_t index) { return to_bytes(run_job(jobs[index], shortcuts)); };
        const auto on_result = [&](std::size_t index, const WorkerResult& result) {
            if (result.has_crashed && shortcuts != nullptr) {
                crashed.push_back(jobs[index]);
                return;
            }
            const Job& job = jobs[index];
            add_result(job,
                       result.failure.empty()
                           ? report_from_bytes(result.output)
                           : Report{.unchecked = {{display_path(job.way->unit.file, project_.root), job.releases,
                                                   result.failure, UncheckedKind::limit}}},
                       verdict);
            ++progress_.first;
            if (options_.on_progress) {
                options_.on_progress(progress_.first, progress_.second);
            }
        };
        const unsigned workers = options_.jobs != 0 ? options_.jobs : std::max(1U, std::thread::hardware_concurrency());
        run_workers(jobs.size(), workers, work, on_result, {.shared_memory = usable_memory()},
                    [&](std::size_t index) { tell_progress(jobs[index].way->unit); });
        return crashed;
    }

    /// For a log, where no bar can be drawn.
    void tell_progress(const Unit& unit) {
        if (!options_.on_progress && options_.on_notice && Clock::now() - last_told_ >= progress_interval) {
            last_told_ = Clock::now();
            options_.on_notice(fmt::format("{}/{} done, parsing {}", progress_.first, progress_.second,
                                           display_path(unit.file, project_.root)));
        }
    }

    Report run_job(const Job& job, Shortcuts* shortcuts) {
        Workspace workspace{rules_,
                            targets_,
                            sources_,
                            parser_overlay_,
                            *project_.includes,
                            project_.root,
                            job.way->unit,
                            job.way->is_lone_header ? Role::lone_header : Role::source,
                            shortcuts,
                            job.way->standing == Standing::unbuilt};
        Checked checked = check_configurations(std::move(workspace), job.releases, behaviour_, options_.caching);
        if (options_.caching == Caching::on) {
            cache_.keep(key_of(job) + (options_.overlay.empty() ? "" : overlaid), checked.report, checked.dependencies,
                        started_, targets_.drafts());
        }
        return std::move(checked.report);
    }

    void add_note(const fs::path& file, std::string rule, std::string message) {
        report_.findings.push_back({.rule = std::move(rule),
                                    .kind = FindingKind::advisory,
                                    .severity = Severity::note,
                                    .place = {display_path(file, project_.root)},
                                    .targets = judged_,
                                    .message = std::move(message)});
    }

    void add_toolchain_notes() {
        std::vector<Toolkit> parsed;
        ReleaseSet further;
        for (const Release release : judged_) {
            if (const Toolkit* const toolkit = targets_.toolkit_of(release)) {
                parsed.push_back(*toolkit);
                if (!targets_.is_in_use(*toolkit)) {
                    further.insert(release);
                }
            }
        }
        settle(report_);
        std::ranges::move(toolchain_advisories(report_, parsed, Machine::current(), further),
                          std::back_inserter(report_.findings));
    }

    /// What no single file's parse can say.
    void add_project_notes() {
        for (const SkippedFile& skipped : project_.skipped) {
            report_.unchecked.push_back(
                {display_path(skipped.file, project_.root), judged_, skipped.reason, UncheckedKind::input});
        }
        if (!project_.unlisted_sources.empty()) {
            add_note(project_.unlisted_sources.front(), "scan/not-in-database",
                     fmt::format("{} {} GPU source file(s), this one among them, so a break there is only a warning",
                                 recorded_ != nullptr ? "the build does not compile" : "the compile database lacks",
                                 project_.unlisted_sources.size()));
        }
        for (const Family family : all_families) {
            ReleaseSet releases = judged_;
            std::erase_if(releases, [family](Release release) { return release.family != family; });
            const auto is_judged = [family](const Unit& unit) { return is_judged_on(unit, family); };
            const bool has_code = std::ranges::any_of(project_.units, is_judged) ||
                                  std::ranges::any_of(project_.headers, is_judged) ||
                                  (!releases.empty() && platform_of(family) == family &&
                                   !planner_.plan_for(*releases.begin()).ways.empty());
            const bool is_whole = !options_.affected_by && options_.shard.count == 1;
            const bool found_none = (!has_code && !options_.affected_by) ||
                                    (is_whole && report_.checked_files.empty() && report_.unchecked.empty());
            // A file that could not be read may be that code, and leaves every release unchecked already.
            if (!releases.empty() && found_none && project_.skipped.empty()) {
                report_.unchecked.push_back({".", releases,
                                             fmt::format("no code that uses {} was {}", title_of(family),
                                                         has_code || recorded_ != nullptr
                                                             ? "compiled by the build; give --build a command that does"
                                                             : "found"),
                                             UncheckedKind::no_code});
            }
        }
        std::set<fs::path> unjudged;
        std::ranges::transform(project_.units, std::inserter(unjudged, unjudged.end()), &Unit::file);
        for (const Unit& unit : project_.units) {
            if (std::ranges::any_of(targets_.releases(),
                                    [&](Release release) { return is_judged_on(unit, release.family); })) {
                unjudged.erase(unit.file);
            }
        }
        if (!unjudged.empty()) {
            add_note(*unjudged.begin(), "scan/no-target",
                     fmt::format("{} file(s), this one among them, use an SDK for which there is no target, so they "
                                 "were not scanned",
                                 unjudged.size()));
        }
    }

    const ScanOptions& options_;
    const Rules rules_;
    const Migrations migrations_;
    const BehaviourRules behaviour_;
    DescribedBuilds builds_;
    const Project project_;
    BuildPlanner planner_;
    const Targets targets_;
    PyTorchTargets pytorch_;
    const fs::file_time_type started_ = fs::file_time_type::clock::now(); ///< Before `sources_` has read a file.
    Sources sources_;
    Overlay parser_overlay_;
    ResultCache cache_;
    std::pair<std::size_t, std::size_t> progress_; ///< Jobs done, and in all.
    Clock::time_point last_told_ = Clock::now();
    std::string common_key_;
    const RecordedCommands* recorded_;
    ReleaseSet judged_;
    bool has_written_ = false;
    Report report_;
};

} // namespace

Report scan_recorded(const ScanOptions& options, const RecordedCommands& recorded, const ReleaseSet& judged) {
    ScanOptions with_generated = options;
    with_generated.overlay.insert(recorded.generated.begin(), recorded.generated.end());
    return Scan(with_generated, &recorded, judged).run();
}

Report scan(const ScanOptions& options) {
    try {
        return options.build_command.empty() ? Scan(options).run() : scan_build(options);
    } catch (const Interrupted& interrupted) {
        std::raise(interrupted.signal);
        throw Error("the scan was interrupted");
    }
}

} // namespace gpucompat
