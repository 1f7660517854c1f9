#pragma once

#include "gpucompat/scan.h"

namespace gpucompat {

/// Whether only running the build can settle some target.
bool needs_build(const Report& report);

/// Scans. If that leaves a need for the build and there is a terminal, it offers `--build auto`; on a yes it puts that
/// into `options` and scans again. A yes holds for later scans of the project at a terminal. Throws `Error`.
Report scan_offering_build(ScanOptions& options);

} // namespace gpucompat
