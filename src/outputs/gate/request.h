#pragma once

#include "outputs/gate/settings.h"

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

} // namespace gpucompat
