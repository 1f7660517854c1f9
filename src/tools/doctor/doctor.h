#pragma once

#include "gpucompat/scan.h"
#include "machine/toolchain/checks.h"

namespace gpucompat {

/// Checks the installation, and the project too if `paths` or `build_directory` names one. It also uses `sdks`,
/// `flags` and `on_progress`. It runs compilers of the machine's, never one that only the project names. Throws `Error`
/// on a bad argument; whatever is wrong with the machine is a check.
std::vector<Check> examine(const ScanOptions& options);

std::string checks_as_text(const std::vector<Check>& checks);
std::string checks_as_json(const std::vector<Check>& checks);

} // namespace gpucompat
