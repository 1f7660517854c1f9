#include "outputs/gate/fix_command.h"

#include "outputs/gate/gate.h"
#include "outputs/gate/silence.h"

#include <sstream>

namespace gpucompat {

Verdict run_fix(const ScanOptions& options, const FixOptions& fix_options, FixOutput output, std::ostream& out,
                std::ostream& log) {
    Report report = scan(options);
    drop_silenced(report);
    const FixPlan plan = plan_fixes(report, options, fix_options);
    if (output == FixOutput::in_place) {
        write_fixes(plan);
    } else {
        out << plan.patch << std::flush;
    }
    log << summarise(plan, report);
    if (output == FixOutput::patch && !plan.files.empty()) {
        log << "no file was changed; apply the patch, or add --write\n";
    }
    // The cache holds these parses, and the project's settings and baseline have a say in the verdict.
    std::ostringstream unread;
    return run_scan(options, {}, unread);
}

} // namespace gpucompat
