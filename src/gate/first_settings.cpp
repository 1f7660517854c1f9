#include "gate/first_settings.h"

#include "gate/settings.h"
#include "report/summary.h"
#include "rules/catalog.h"
#include "syntax/text.h"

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

/// The targets on which nothing at all could be judged.
ReleaseSet blind_targets(const Report& report) {
    ReleaseSet blind;
    for (const Unchecked& item : report.unchecked) {
        if (item.file == ".") {
            blind.insert(item.targets.begin(), item.targets.end());
        }
    }
    return blind;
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
    const ReleaseSet blind = blind_targets(report);
    std::map<Family, std::map<Status, ReleaseSet>> families;
    for (const Target& target : report.targets) {
        if (!blind.contains(target.release)) {
            families[target.release.family][target.status].insert(target.release);
        }
    }
    const Catalog catalog;
    std::vector<std::string> targets;
    FirstSettings settings;
    for (auto& [family, by_status] : families) {
        const ReleaseSet& unsure = by_status[Status::incomplete];
        const bool has_ok = !by_status[Status::ok].empty();
        const ReleaseSet& chosen = has_ok ? by_status[Status::ok] : unsure;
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
        if (!unsure.empty()) {
            settings.summary +=
                fmt::format("{} could not be fully checked, {}.\n", describe_targets(unsure),
                            has_ok ? "and is left out"
                                   : "so scans exit with 3 until that is mended or \"allow_incomplete\" is set");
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
