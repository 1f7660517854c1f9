#include "tools/fix/generated.h"

#include <algorithm>

namespace gpucompat {

void mark_fixes(Report& report, const ScanOptions& options) {
    if (std::ranges::count(report.findings, Severity::error, &Finding::severity) == 0) {
        return;
    }
    const Rules rules(options.rule_directories);
    const Migrations migrations(rules.catalog, rules.directories);
    Sources sources(options.overlay);
    fix::ProjectCode code(report, sources, rules.history);
    std::vector<fix::Task> tasks =
        fix::find_tasks(code, fix::goal_of(report, rules, Portability::keep_releases), migrations);
    fix::spare_generated(tasks, code, options);
    for (const fix::Task& task : tasks) {
        for (const std::size_t index : task.findings) {
            Finding& finding = report.findings[index];
            const bool is_mended = !task.proposals.empty() && std::ranges::includes(task.failing, finding.targets);
            finding.fix = is_mended ? std::optional(task.best().safety()) : std::nullopt;
        }
    }
}

} // namespace gpucompat
