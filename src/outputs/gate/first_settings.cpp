#include "outputs/gate/first_settings.h"

#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "knowledge/rules/catalog.h"
#include "outputs/gate/settings.h"
#include "outputs/report/summary.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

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

} // namespace

std::string all_targets_like(const Report& report) {
    std::set<std::string> targets;
    for (const Target& target : report.targets) {
        targets.insert(id_of(target.release.family) + "@all");
        targets.insert(id_of(target.release));
    }
    return fmt::format("{}", fmt::join(targets, ","));
}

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

} // namespace gpucompat
