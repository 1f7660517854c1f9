#include "outputs/gate/init.h"

#include "base/io/file.h"
#include "base/io/resource.h"
#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "commands/project/project.h"
#include "knowledge/rules/catalog.h"
#include "outputs/gate/gate.h"
#include "outputs/gate/silence.h"
#include "outputs/report/summary.h"
#include "outputs/report/text.h"

#include <fmt/format.h>

#include <regex>

namespace gpucompat {
namespace {

constexpr std::string_view workflow_file_name = ".github/workflows/gpucompat.yml";

constexpr std::string_view settings_template = R"({{
  "schema": {},
  // The releases that the project must keep building on.
  "targets": ["{}"],
  // Paths to leave out, as in .gitignore.
  "exclude": {},
  // Compiler flags to add to every file's, such as "-DUSE_CUDA".
  "flags": {},
  // "error", "warning", "note" or "off" for a rule, or for a pattern such as "cuda/*".
  "severities": {{}},
  // Folders with the project's own rules.
  "rules": [],
  // "warning" makes warnings fail the scan too.
  "fail_on": "error",
  // true lets a scan pass although some code could not be checked.
  "allow_incomplete": false
}}
)";

/// The first thing that stands in the way of each release that is not ok.
std::string reasons_to_leave_out(const Report& report) {
    std::map<std::string, ReleaseSet> by_reason;
    for (const Target& target : report.targets) {
        const std::vector<const Finding*> errors = errors_on(report.findings, target.release);
        const auto unchecked = std::ranges::find_if(
            report.unchecked, [&](const Unchecked& item) { return item.targets.contains(target.release); });
        if (!errors.empty()) {
            by_reason[fmt::format("breaks, first at {}: {}", file_and_line(errors[0]->place), errors[0]->message)]
                .insert(target.release);
        } else if (unchecked != report.unchecked.end()) {
            by_reason[fmt::format("could not be fully checked: {}{}",
                                  unchecked->file == "." ? "" : unchecked->file + ": ", unchecked->reason)]
                .insert(target.release);
        }
    }
    std::map<ReleaseSet, std::string> in_order;
    for (const auto& [reason, releases] : by_reason) {
        in_order[releases] = reason;
    }
    std::string text;
    for (const auto& [releases, reason] : in_order) {
        text += fmt::format("  {} {}\n", describe_targets(releases), printable(reason));
    }
    return text.empty() ? text : "Left out:\n" + text;
}

/// "cuda@all,rocm@all": every release of the families whose toolkits `report` used.
std::string all_targets_like(const Report& report) {
    std::set<std::string> targets;
    for (const Target& target : report.targets) {
        targets.insert(id_of(target.release.family) + "@all");
        targets.insert(id_of(target.release));
    }
    return fmt::format("{}", fmt::join(targets, ","));
}

bool is_taken(const fs::path& path) {
    return fs::exists(fs::symlink_status(path));
}

void refuse_to_replace(const fs::path& path) {
    if (is_taken(path)) {
        throw Error(fmt::format("{} exists already; edit it, or remove it to start again", path.string()));
    }
}

void check_workflow(const std::string& action, const fs::path& root) {
    // Nothing that fits has a meaning in YAML or in an expression.
    if (action.size() > 300 || !std::regex_match(action, std::regex(R"(\w[\w.-]*(/[\w.-]+)+@\w[\w./-]*)"))) {
        throw Error(fmt::format("--workflow is '{}', and needs the repository and revision that you take gpucompat "
                                "from, as OWNER/gpucompat@REVISION",
                                action));
    }
    refuse_to_replace(root / workflow_file_name);
    if (!is_within(fs::weakly_canonical(root / workflow_file_name), root)) {
        throw Error(fmt::format("{} leads out of {} through a link", workflow_file_name, root.string()));
    }
}

void write_workflow(const std::string& action, const ScanOptions& options, const fs::path& root, std::ostream& out) {
    std::string text = replaced(std::string(resource("workflow.yml")), "OWNER/gpucompat@REVISION", action);
    if (options.build_command == automatic_build) {
        const bool has_network = options.build_confinement == Confinement::sandbox_with_network;
        text = replaced(
            std::move(text), "          sarif: ",
            fmt::format("          args: --build auto{}\n          sarif: ", has_network ? " --build-network" : ""));
    }
    fs::create_directories((root / workflow_file_name).parent_path());
    write_file(root / workflow_file_name, text);
    out << "Wrote " << workflow_file_name << ".\n";
}

Verdict write_settings(ScanOptions& options, const fs::path& path, std::ostream& out) {
    if (options.targets.empty()) {
        options.targets = all_targets_like(scan(options));
    }
    Outcome outcome{scan_offering_build(options)};
    const char* const advice =
        needs_build(outcome.report)
            ? "Reading the build files was not enough. `gpucompat init --build auto` runs the build, in a sandbox.\n"
            : "";
    drop_silenced(outcome.report);
    const FirstSettings settings = first_settings(outcome.report, options);
    if (settings.text.empty()) {
        out << format_text(outcome)
            << "\nNothing was written, as no release is known to build the project. Mend what is listed above, or\n"
               "write the targets by hand and accept today's findings with `gpucompat scan --update-baseline`.\n"
            << "`gpucompat fix` writes a patch, and `gpucompat advise` says which release to install.\n"
            << advice;
        return verdict_on(outcome);
    }
    write_file(path, settings.text);
    out << format_matrix(outcome) << '\n' << settings.summary << advice;
    return Verdict::passed;
}

} // namespace

FirstSettings first_settings(const Report& report, const ScanOptions& options) {
    std::map<Family, ReleaseSet> families;
    for (const Target& target : report.targets) {
        if (target.status == Status::ok) {
            families[target.release.family].insert(target.release);
        }
    }
    const Catalog catalog;
    std::vector<std::string> targets;
    FirstSettings settings{.summary = reasons_to_leave_out(report)};
    for (const auto& [family, chosen] : families) {
        // A release newer than the catalog is a valid target only on its own, not as the end of a range.
        ReleaseSet known;
        for (const Release release : chosen) {
            if (catalog.releases(family).contains(release)) {
                known.insert(release);
            } else {
                targets.push_back(id_of(release));
            }
        }
        const std::string ranges = replaced(describe_ranges(known, catalog.releases(family)), "-", "..");
        for (const std::string_view range : split(ranges, ',')) {
            targets.push_back(fmt::format("{}@{}", id_of(family), range));
        }
    }
    if (!targets.empty()) {
        settings.text = fmt::format(settings_template, settings_schema_version, fmt::join(targets, "\", \""),
                                    Json(options.exclude).dump(), Json(options.flags).dump());
        settings.summary +=
            fmt::format("Wrote {} with the targets {}.\n", settings_file_name, fmt::join(targets, ", "));
    }
    return settings;
}

Verdict run_init(ScanOptions options, const std::optional<std::string>& action, std::ostream& out) {
    const fs::path root = project_root(options.paths);
    const fs::path settings = root / settings_file_name;
    if (action) {
        check_workflow(*action, root);
    } else {
        refuse_to_replace(settings);
    }
    Verdict verdict = Verdict::passed;
    if (!is_taken(settings)) {
        verdict = write_settings(options, settings, out);
    } else if (options.build_command.empty() && !options.targets.empty() && needs_build(scan(options))) {
        options.build_command = automatic_build;
    }
    if (action && verdict == Verdict::passed) {
        write_workflow(*action, options, root, out);
    }
    return verdict;
}

} // namespace gpucompat
