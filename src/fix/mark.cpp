#include "fix/tasks.h"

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
    for (const fix::Task& task :
         fix::find_tasks(code, fix::goal_of(report, rules, Portability::keep_releases), migrations)) {
        for (const std::size_t index : task.findings) {
            report.findings[index].fix = task.proposals.empty() ? std::nullopt : std::optional(task.best().safety());
        }
    }
}

} // namespace gpucompat
