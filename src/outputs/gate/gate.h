#pragma once

#include "outputs/report/formats.h"

#include "gpucompat/scan.h"
#include "outputs/gate/request.h"

#include <ostream>

namespace gpucompat {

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

} // namespace gpucompat
