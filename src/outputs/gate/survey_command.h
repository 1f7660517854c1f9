#pragma once

#include "outputs/gate/gate.h"
#include "outputs/gate/request.h"

namespace gpucompat {

/// Sets projects side by side. Each of the request's paths is a project's folder, to scan with its own settings, or a
/// saved JSON report. One that fails is listed with the reason, and the others go on; an `Error` follows the report.
Verdict run_survey(const ScanRequest& request, const GateOptions& gate, std::ostream& out);

} // namespace gpucompat
