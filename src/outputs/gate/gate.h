#pragma once

#include "gpucompat/fix.h"
#include "gpucompat/scan.h"
#include "outputs/gate/settings.h"
#include "outputs/report/formats.h"
#include "outputs/report/outcome.h"

#include <ostream>

namespace gpucompat {

/// What the command line says about what to scan.
struct ScanRequest {
    ScanOptions options;
    std::string changed_since;      ///< A git revision, or empty.
    bool paths_are_changes = false; ///< Scan what `options.paths` can affect, anywhere in the project.
};

/// The options for `scan`, with the project's settings applied, and a progress bar if stderr is a terminal.
/// Throws `Error`.
ScanOptions resolve(ScanRequest request);

/// What the command line says about how to judge a scan and where to report it. It overrides the settings.
struct GateOptions {
    std::string format = "text";
    std::vector<std::string> outputs; ///< Each FORMAT=FILE.
    std::string fail_on;              ///< A severity, or empty.
    std::optional<bool> allow_incomplete;
    std::optional<std::filesystem::path> baseline;
    bool update_baseline = false;
    bool for_merge = false; ///< JSON reports also hold what `run_merge` needs.
    TextStyle style;
    std::function<void(const Report&)> on_scanned; ///< Called before anything is written.
};

/// A scan as the project's own settings, comments and baseline judge it. Throws `Error`.
Outcome scanned_outcome(const ScanOptions& options);

// Each checks what it can of the options before the slow part, writes the reports, and throws `Error`.

Verdict run_scan(ScanOptions options, const GateOptions& gate, std::ostream& out);

/// Judges the shards of a scan together. `options` serve only to verify the patches of the formats that show them.
Verdict run_merge(const std::vector<std::filesystem::path>& reports, ScanOptions options, const GateOptions& gate,
                  std::ostream& out);

/// Sets projects side by side. Each of the request's paths is a project's folder, to scan with its own settings, or a
/// saved JSON report. One that fails is listed with the reason, and the others go on; an `Error` follows the report.
Verdict run_survey(const ScanRequest& request, const GateOptions& gate, std::ostream& out);

/// Whether only running the build can settle some target.
bool needs_build(const Report& report);

/// Scans. If that leaves a need for the build and there is a terminal, it offers `--build auto`; on a yes it puts that
/// into `options` and scans again. A yes holds for later scans of the project at a terminal. Throws `Error`.
Report scan_offering_build(ScanOptions& options);

enum class FixOutput { patch, in_place };

/// Scans, fixes what the project has not silenced, and writes a summary to `log`. The verdict is that of a scan of
/// the tree as it then stands on disk. `own_gpus` names this machine's, as "sm_90". Throws `Error`.
Verdict run_fix(const ScanOptions& options, const FixOptions& fix_options, FixOutput output, std::ostream& out,
                std::ostream& log, const std::function<std::set<std::string>()>& own_gpus = {});

} // namespace gpucompat
