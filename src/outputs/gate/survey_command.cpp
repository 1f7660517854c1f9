#include "outputs/gate/gate.h"

#include "base/io/working_folder.h"
#include "base/model/printable.h"
#include "base/model/report_json.h"
#include "base/model/report_names.h"
#include "machine/sdk/folders.h"
#include "outputs/gate/outputs.h"
#include "outputs/gate/settings.h"
#include "outputs/report/survey.h"

#include <fmt/format.h>

#include <cstring>
#include <iostream>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

Outcome saved_outcome(const fs::path& path) {
    Json json = read_json(path);
    validate_versioned(json, "report", report_schema_version, path.string());
    if (json.contains("shard") && json["shard"].value("count", 1) != 1) {
        throw Error(fmt::format("{} is one shard of a scan; join the shards with `gpucompat merge --format json` first",
                                path.string()));
    }
    Outcome outcome{report_from_json(json)};
    json["findings"] = json.value("baselined", Json::array());
    outcome.baselined = report_from_json(json).findings;
    return outcome;
}

/// A list of targets for many projects names families that some of them have nothing to do with.
void drop_unused_families(Report& report) {
    std::set<Family> unused;
    for (const Unchecked& item : report.unchecked) {
        if (item.file == "." && item.reason.starts_with("no code that uses")) {
            unused.insert(item.targets.begin()->family);
        }
    }
    const auto is_unused = [&](const Target& target) { return unused.contains(target.release.family); };
    if (!std::ranges::all_of(report.targets, is_unused)) {
        std::erase_if(report.targets, is_unused);
        std::erase_if(report.unchecked, [&](const Unchecked& item) {
            return std::ranges::all_of(item.targets, [&](Release release) { return unused.contains(release.family); });
        });
    }
}

SurveyedProject surveyed(const fs::path& path, ScanRequest request) {
    SurveyedProject project{resolved(path).filename()};
    for (std::vector<fs::path>* const folders : {&request.options.sdks, &request.options.rule_directories}) {
        std::ranges::transform(*folders, folders->begin(), resolved);
    }
    try {
        if (fs::is_directory(path)) {
            // From outside, a project that is no git clone would be taken for a part of the current folder.
            const WorkingFolder inside(path);
            if (inside.failure() != 0) {
                throw Error(fmt::format("cannot enter {}: {}", path.string(), std::strerror(inside.failure())));
            }
            request.options.paths.clear();
            project.outcome = scanned_outcome(resolve(std::move(request)));
        } else {
            project.outcome = saved_outcome(path);
            project.name = path.stem();
        }
        drop_unused_families(project.outcome.report);
    } catch (const std::runtime_error& error) {
        project.failure = error.what();
    }
    return project;
}

/// Projects of one name go by their paths.
void tell_names_apart(std::vector<SurveyedProject>& projects, const std::vector<fs::path>& paths) {
    std::map<std::string, std::size_t> uses;
    for (const SurveyedProject& project : projects) {
        ++uses[project.name];
    }
    for (std::size_t i = 0; i < projects.size(); ++i) {
        if (uses[projects[i].name] > 1 || projects[i].name.empty()) {
            projects[i].name = paths[i];
        }
    }
}

void check_survey_format(Format format) {
    if (format != Format::text && format != Format::markdown && format != Format::html) {
        throw Error(fmt::format("a survey cannot be written as {}; choose text, markdown or html", name_of(format)));
    }
}

} // namespace

Verdict run_survey(const ScanRequest& request, const GateOptions& gate, std::ostream& out) {
    const std::vector<fs::path>& paths = request.options.paths;
    const std::vector<Output> outputs = parse_outputs(gate.outputs);
    check_survey_format(value_named<Format>(gate.format));
    for (const Output& output : outputs) {
        check_survey_format(output.format);
    }
    std::set<fs::path> seen;
    for (const fs::path& path : paths) {
        if (!seen.insert(resolved(path)).second) {
            throw Error(fmt::format("{} is given twice, and would be counted twice", path.string()));
        }
        if (!fs::is_directory(path) && !request.options.targets.empty()) {
            throw Error(fmt::format(
                "{} is no folder, so --target cannot apply to it; a saved report has its own targets", path.string()));
        }
    }

    std::vector<SurveyedProject> projects;
    for (const fs::path& path : paths) {
        if (fs::is_directory(path)) {
            std::cerr << fmt::format("gpucompat: scanning {} ({} of {})\n", printable(path.string()),
                                     projects.size() + 1, paths.size());
        }
        projects.push_back(surveyed(path, request));
    }
    tell_names_apart(projects, paths);
    const Survey survey = survey_of(std::move(projects));
    out << render(value_named<Format>(gate.format), survey) << std::flush;
    for (const Output& output : outputs) {
        write_output(output.file, render(output.format, survey));
    }

    std::set<Verdict> verdicts;
    for (const SurveyedProject& project : survey.projects) {
        if (!project.failure.empty()) {
            throw Error(fmt::format("the survey lacks {}: {}", project.name, project.failure));
        }
        verdicts.insert(verdict_on(project.outcome));
    }
    return verdicts.contains(Verdict::failed)       ? Verdict::failed
           : verdicts.contains(Verdict::incomplete) ? Verdict::incomplete
                                                    : Verdict::passed;
}

} // namespace gpucompat
