#include "scan/build_findings.h"

#include "analysis/architecture.h"
#include "analysis/build_values.h"
#include "io/file.h"

#include <fmt/format.h>

namespace gpucompat {

void add_build_findings(Report& report, DescribedBuilds& builds, DescribedFlags& flags, const Project& project,
                        const ReleaseSet& releases, const std::optional<std::set<std::filesystem::path>>& affected_by) {
    const auto is_affected = [&](const std::string& file) {
        return !affected_by || affected_by->contains(project.root / file);
    };
    for (Finding& finding : report.findings) {
        const std::optional<Place> place =
            finding.cause.starts_with(architecture_cause) && finding.targets.begin()->family == Family::cuda
                ? flags.place_of_architecture(finding.cause.substr(architecture_cause.size()),
                                              project.root / finding.place.file, *finding.targets.begin())
                : std::nullopt;
        if (place) {
            finding.notes.push_back({*place, "the build asks for that architecture here"});
        }
    }
    ReleaseSet platforms;
    for (const Release release : releases) {
        if (platform_of(release.family) != release.family) {
            continue;
        }
        platforms.insert(release);
        for (Finding& finding :
             judge_build_values(flags.values_on(release, project.units), release, builds.catalog())) {
            if (is_affected(finding.place.file)) {
                finding.source_line = builds.line_at(finding.place);
                report.findings.push_back(std::move(finding));
            }
        }
    }
    for (const auto& [file, problem] : builds.problems()) {
        if (is_affected(file) && !platforms.empty()) {
            report.unchecked.push_back(
                {file, platforms, fmt::format("{}; pass --build COMMAND, or --exclude this file", problem)});
        }
    }
}

} // namespace gpucompat
