#include "outputs/report/outcome.h"

#include <algorithm>

namespace gpucompat {

Verdict verdict_on(const Outcome& outcome) {
    const Report& report = outcome.report;
    if (std::ranges::any_of(report.findings, [&](const Finding& each) { return each.severity <= outcome.fail_on; })) {
        return Verdict::failed;
    }
    return report.unchecked.empty() || outcome.incomplete == Incomplete::allowed ? Verdict::passed
                                                                                 : Verdict::incomplete;
}

} // namespace gpucompat
