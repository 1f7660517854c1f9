#include "outputs/gate/judge.h"

#include "outputs/report/summary.h"

namespace gpucompat {
namespace {

/// A comment is called unused only if everything that could have used it was checked.
std::vector<Finding> unused_ignore_findings(const std::vector<Ignore>& unused, const Case& scanned) {
    const Report& report = scanned.report;
    std::set<std::string> unchecked;
    std::ranges::transform(report.unchecked, std::inserter(unchecked, unchecked.end()), &Unchecked::file);
    const bool saw_every_includer = scanned.coverage == Coverage::whole && unchecked.empty();
    std::vector<Finding> findings;
    for (const Ignore& ignore : unused) {
        const std::string& file = ignore.place.file;
        const bool saw_file =
            report.checked_files.contains(file) && !unchecked.contains(file) && !unchecked.contains(".");
        if (ignore.rule.empty() || (scanned.shard.count == 1 && (saw_every_includer || saw_file))) {
            findings.push_back(unused_ignore_finding(ignore, report));
        }
    }
    return findings;
}

/// On a release with no error left, what lay behind the errors is all that is known.
void uncover_unchecked(Report& report) {
    for (Unchecked item : report.unchecked_behind_errors) {
        std::erase_if(item.targets, [&](Release release) { return !errors_on(report.findings, release).empty(); });
        if (!item.targets.empty()) {
            report.unchecked.push_back(std::move(item));
        }
    }
}

Outcome without_silenced(const Case& scanned) {
    Outcome outcome{
        .report = scanned.report, .fail_on = scanned.policy.fail_on, .incomplete = scanned.policy.incomplete};
    if (scanned.coverage == Coverage::changes || scanned.shard.count > 1) {
        outcome.extent = Extent::selection;
    }
    Report& report = outcome.report;
    const std::vector<Finding> warnings = unused_ignore_findings(apply_ignores(report, scanned.ignores), scanned);
    report.findings.insert(report.findings.end(), warnings.begin(), warnings.end());
    apply_severities(report, scanned.policy.severities);
    outcome.silenced = scanned.report.findings.size() + warnings.size() - report.findings.size();
    settle(report);
    return outcome;
}

} // namespace

Outcome judge(const Case& scanned) {
    Outcome outcome = without_silenced(scanned);
    outcome.baselined = scanned.baseline.take_accepted(outcome.report);
    uncover_unchecked(outcome.report);
    settle(outcome.report);
    return outcome;
}

Baseline updated_baseline(const Case& scanned) {
    Baseline baseline = scanned.baseline;
    baseline.update(without_silenced(scanned).report, scanned.coverage);
    return baseline;
}

} // namespace gpucompat
