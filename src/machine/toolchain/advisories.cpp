#include "machine/toolchain/advisories.h"

#include "machine/toolchain/checks.h"

namespace gpucompat {

std::vector<Finding> toolchain_advisories(const Report& report, const std::vector<Toolkit>& toolkits,
                                          const Machine& machine, const ReleaseSet& further) {
    std::vector<Finding> notes;
    for (const Toolkit& toolkit : toolkits) {
        const Finding* first = nullptr;
        const Finding* blames_version = nullptr;
        for (const Finding& finding : report.findings) {
            if (finding.severity == Severity::error && finding.targets.contains(toolkit.release)) {
                first = first == nullptr || finding.place < first->place ? &finding : first;
                if (finding.guard && finding.guard->macro.starts_with("ROCM_VERSION") &&
                    (blames_version == nullptr || finding.place < blames_version->place)) {
                    blames_version = &finding;
                }
            }
        }
        const auto mention = [&](const Check& check, const Finding& error) {
            if (check.health != Health::ok) {
                notes.push_back({.rule = "toolchain/" + check.id,
                                 .kind = FindingKind::advisory,
                                 .severity = Severity::note,
                                 .symbol = error.symbol,
                                 .place = error.place,
                                 .targets = {toolkit.release},
                                 .message = check.message,
                                 .details = {check.advice, "`gpucompat doctor` checks the whole installation"},
                                 .cause = error.cause});
            }
        };
        if (first == nullptr || platform_of(toolkit.release.family) != toolkit.release.family) {
            continue;
        }
        mention(check_versions(toolkit, {}), *first);
        if (blames_version != nullptr && toolkit.release.family == Family::rocm) {
            mention(check_rocm_version(toolkit), *blames_version);
        }
        // The environment need not point at a stored header set, or at one that the user named.
        if (!further.contains(toolkit.release) && !toolkit.origin.starts_with("sdk ") && toolkit.origin != "--sdk") {
            for (const Check& check : check_environment(toolkit, machine)) {
                if (check.health == Health::error) {
                    mention(check, *first);
                }
            }
        }
    }
    return notes;
}

} // namespace gpucompat
