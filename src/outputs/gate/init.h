#pragma once

#include "outputs/gate/settings.h"

#include <ostream>

namespace gpucompat {

/// Scans on the targets of `options`, or else on every release of the families in use, and writes settings with those
/// that came out ok. If none did, it writes nothing and the verdict is not `passed`.
/// With an `action`, such as "OWNER/gpucompat@v0.1.0", it also writes a GitHub workflow that uses it; only that, if
/// there are settings already. Where reading is not enough it offers `--build auto`, which the workflow
/// then has too. It replaces no file. Throws `Error`.
Verdict run_init(ScanOptions options, const std::optional<std::string>& action, std::ostream& out);

} // namespace gpucompat
