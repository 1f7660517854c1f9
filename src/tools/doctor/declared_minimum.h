#pragma once

#include "tools/doctor/build_files.h"

namespace gpucompat {

/// Scans the project for the oldest release that it says it builds with, and for the toolkit's. What breaks only on the
/// former exceeds the declaration.
Check check_declared_minimum(const DeclaredMinimum& declared, const Toolkit& toolkit, ScanOptions options);

} // namespace gpucompat
