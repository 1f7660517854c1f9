#include "knowledge/rules/catalog.h"
#include "outputs/gate/gate.h"
#include "outputs/gate/silence.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace gpucompat {
namespace {

/// No edit loses a GPU that the release supports, so it is the release that tells.
std::string fate_of_gpus(const FixPlan& plan, const Report& report,
                         const std::function<std::set<std::string>()>& own_gpus) {
    const Catalog catalog;
    ReleaseSet mended;
    for (const Fix& fix : plan.fixes) {
        const Finding& finding = report.findings.at(fix.finding);
        if (finding.kind == FindingKind::flag && !fix.caveat.empty() &&
            catalog.releases_with_architecture(finding.symbol)) {
            mended.insert(finding.targets.begin(), finding.targets.end());
        }
    }
    std::string lines;
    for (const std::string& gpu : mended.empty() ? std::set<std::string>() : own_gpus()) {
        const auto lacking =
            std::ranges::find_if(mended, [&](Release each) { return catalog.refuses_architecture(gpu, each); });
        if (gpu.starts_with("sm_") == (mended.begin()->family == Family::cuda)) {
            lines += lacking == mended.end() ? fmt::format("this machine's GPU, {}, is not among those lost\n", gpu)
                                             : fmt::format("this machine's GPU, {}, is lost: {} cannot build for it\n",
                                                           gpu, title_of(*lacking));
        }
    }
    return lines;
}

} // namespace

Verdict run_fix(const ScanOptions& options, const FixOptions& fix_options, FixOutput output, std::ostream& out,
                std::ostream& log, const std::function<std::set<std::string>()>& own_gpus) {
    Report report = scan(options);
    drop_silenced(report);
    const FixPlan plan = plan_fixes(report, options, fix_options);
    if (output == FixOutput::in_place) {
        write_fixes(plan);
    } else {
        out << plan.patch << std::flush;
    }
    log << summarise(plan, report);
    log << (own_gpus ? fate_of_gpus(plan, report, own_gpus) : "");
    if (output == FixOutput::patch && !plan.files.empty()) {
        log << "no file was changed; apply the patch, or add --write\n";
    }
    // The cache holds these parses, and the project's settings and baseline have a say in the verdict.
    std::ostringstream unread;
    return run_scan(options, {}, unread);
}

} // namespace gpucompat
