#pragma once

#include "gate/settings.h"

#include <ostream>

namespace gpucompat {

/// Scans on the targets of `options`, or else on every release of the toolkits in use, and writes settings with those
/// that work. If none does, it writes nothing and the verdict is not `passed`. Throws `Error`.
Verdict run_init(ScanOptions options, std::ostream& out);

} // namespace gpucompat
