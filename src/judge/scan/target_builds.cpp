#include "base/io/digest.h"
#include "base/io/signals.h"
#include "base/syntax/text.h"
#include "commands/build/running/recording_runs.h"
#include "judge/scan/recorded_scan.h"
#include "knowledge/predict/projection.h"
#include "knowledge/rules/conventions.h"
#include "machine/sdk/folders.h"

#include <fmt/ranges.h>

namespace gpucompat {
namespace {

bool is_toolkit_entry(const fs::directory_entry& entry, const std::set<Family>& families) {
    const std::string name = entry.path().filename();
    const std::string pattern = entry.is_directory() ? name + "/*" : name;
    return name == cccl_folder || name == fs::path(generated_prelude).begin()->native() ||
           std::ranges::any_of(families, [&](Family family) {
               return layout_of(family).component_of(pattern) != nullptr ||
                      matches_any(pattern, layout_of(family).other_headers);
           });
}

std::set<std::string> functions_on(Release release, const std::vector<std::string>& headers, const History& history) {
    std::set<std::string> names;
    for (const HistoryHeader& header : history.headers(release.family)) {
        if (!header.is_generated || !matches_any(header.path, headers)) {
            continue;
        }
        for (const ProjectedEntry& projected : project_header(history, header, release)) {
            const Entry& entry = *projected.entry;
            if (entry.kind == EntryKind::function && !entry.defined && !entry.cxx_only && !contains(entry.name, ":")) {
                names.insert({entry.name, entry.link});
            }
        }
    }
    names.erase("");
    return names;
}

StandInOrder order_for(Release target, const Project& inferred, const Targets& targets, const Rules& rules) {
    target = target.family == Family::torch ? targets.platform_for(target) : target;
    Unit all = {.families = {target.family, platform_of(target.family)}};
    for (const Unit& unit : inferred.units) {
        std::ranges::copy_if(unit.families, std::inserter(all.families, all.families.end()),
                             [target](Family family) { return platform_of(family) == platform_of(target.family); });
    }
    const HeaderSet headers = targets.headers_for(target, all);
    StandInOrder order = {.release = headers.platform, .libraries = all.families};
    for (const fs::path& folder : headers.include_directories) {
        const std::optional<ToolkitFolder> toolkit = toolkit_folder(folder, inferred.root);
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (!toolkit || !toolkit->is_shared || is_toolkit_entry(entry, all.families)) {
                order.headers.push_back(entry);
            }
        }
    }
    order.functions = [&rules, &targets, target](Family family, const std::vector<std::string>& patterns) {
        return functions_on(family == target.family ? target : targets.companion(family), patterns, rules.history);
    };
    return order;
}

CheckResult check_source(const ScanOptions& outer, Release target, const RecordedCommand& command) {
    const ScanOptions options = {.paths = {command.file},
                                 .sdks = outer.sdks,
                                 .targets = id_of(target),
                                 .jobs = 1,
                                 .caching = outer.caching,
                                 .fetching = outer.fetching,
                                 .allows_download = outer.allows_download,
                                 .downloads_only_for = outer.downloads_only_for};
    const Report report = scan_recorded(options, {{command}}, {target});
    CheckResult result;
    const auto add_error = [&result](const Place& place, const std::string& message) {
        result.errors += fmt::format("{}({}): error: {}\n", place.file, place.line, message);
    };
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::error && finding.kind != FindingKind::flag) {
            add_error(finding.place, finding.message);
        }
    }
    for (const IgnoredError& error : report.ignored_errors) {
        add_error(error.place, error.message);
    }
    for (const Unchecked& unchecked : report.unchecked) {
        if (unchecked.kind == UncheckedKind::limit) {
            result.doubt = unchecked.reason;
        } else if (unchecked.kind != UncheckedKind::no_code) {
            add_error({unchecked.file}, unchecked.reason);
        }
    }
    return result;
}

/// All that a recording depends on, but for the sources that `fix` tries out.
std::string circumstances_of(const ScanOptions& options, const fs::path& root, const Targets& targets) {
    std::string text = fmt::format("{}\n{} {}\n{}\n{}\n{}\n{}", options.build_command, options.build_time_limit.count(),
                                   static_cast<int>(options.build_confinement), fs::current_path().native(),
                                   targets.description(), state_of_tree(root), current_environment());
    for (const auto& [path, content] : options.overlay) {
        text += may_be_script(path) ? path.native() + digest_of(content) : "";
    }
    return digest_of(text);
}

/// Runs each command at most once for a target.
class TargetRuns {
public:
    TargetRuns(const ScanOptions& options, const Project& inferred, const Targets& targets, const Rules& rules)
        : options_(options), inferred_(inferred), targets_(targets), rules_(rules),
          known_(remembered[circumstances_of(options, inferred.root, targets)]) {}

    const Recording& record(const std::string& command, Release target) {
        std::map<Release, Recording>& recordings = known_[command];
        if (recordings.contains(target)) {
            return recordings.at(target);
        }
        for (const auto& [other, recording] : recordings) {
            if (recording.timed_out) {
                return recordings[target] = {.timed_out = true, .log = recording.log};
            }
        }
        if (!runs_) {
            runs_.emplace(options_, inferred_.root, rules_.catalog, real_toolkits());
        }
        if (options_.build_command == automatic_build && recordings.empty()) {
            tell("trying " + command);
        }
        const CheckSource check = [&](const RecordedCommand& asked) {
            return check_source(options_, target.family == Family::torch ? targets_.platform_for(target) : target,
                                asked);
        };
        return recordings[target] =
                   runs_->record(command, target, order_for(target, inferred_, targets_, rules_), check);
    }

    void tell(const std::string& line) const {
        if (options_.on_notice && runs_) {
            options_.on_notice(line);
        }
    }

private:
    using ByCommand = std::map<std::string, std::map<Release, Recording>>;

    std::multimap<Family, fs::path> real_toolkits() const {
        std::multimap<Family, fs::path> toolkits;
        for (const Toolkit& toolkit : installed_toolkits()) {
            toolkits.emplace(toolkit.release.family, toolkit.root);
        }
        for (const fs::path& root : options_.sdks) {
            toolkits.emplace(identify_toolkits(root).front().release.family, resolved(root));
        }
        return toolkits;
    }

    static inline std::map<std::string, ByCommand> remembered;

    const ScanOptions& options_;
    const Project& inferred_;
    const Targets& targets_;
    const Rules& rules_;
    ByCommand& known_;
    std::optional<BuildRuns> runs_;
};

/// With no way to record.
BuildSearch search_for(Family platform, const ScanOptions& options, const Project& inferred, const Targets& targets) {
    BuildSearch search = {.root = inferred.root, .start = starting_folder(inferred.root)};
    std::ranges::transform(options.paths.empty() ? std::vector<fs::path>{"."} : options.paths,
                           std::back_inserter(search.scanned), resolved);
    for (const Unit& unit : inferred.units) {
        if (is_judged_on(unit, platform)) {
            search.sources[unit.file] = std::max(search.sources[unit.file], unit.language);
        }
    }
    std::ranges::copy_if(targets.releases(), std::back_inserter(search.targets),
                         [platform](Release target) { return platform_of(target.family) == platform; });
    std::ranges::stable_sort(search.targets, {}, [&targets](Release target) { return targets.evidence_for(target); });
    return search;
}

} // namespace

std::vector<RecordedBuild> record_builds(const ScanOptions& options, const Project& inferred, const Targets& targets,
                                         const Rules& rules) {
    const SignalCatcher catcher;
    TargetRuns runs(options, inferred, targets, rules);
    std::vector<RecordedBuild> builds;
    for (const Family platform : all_platforms) {
        BuildSearch search = search_for(platform, options, inferred, targets);
        search.record = std::bind_front(&TargetRuns::record, &runs);
        if (search.targets.empty()) {
            continue;
        }
        const bool is_automatic = options.build_command == automatic_build;
        for (RecordedBuild& build : is_automatic ? choose_builds(FoundBuilds(options, inferred.root), search)
                                                 : std::vector{RecordedBuild{options.build_command}}) {
            if (is_automatic && build.reach != RecordedBuild::Reach::nothing) {
                runs.tell(fmt::format("the build for {} is: {}", title_of(platform), build.command));
            }
            for (const Release target : search.targets) {
                build.recordings[target] = build.command.empty() ? Recording() : runs.record(build.command, target);
            }
            builds.push_back(std::move(build));
        }
    }
    throw_if_interrupted();
    return builds;
}

} // namespace gpucompat
