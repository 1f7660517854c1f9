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

struct ActiveTorch {
    std::string version;
    std::optional<Release> built_for; ///< Nothing for a build without GPU code.
};

/// That of the active virtual or conda environment. It runs no Python.
std::optional<ActiveTorch> active_torch(const Machine& machine);

/// Whether it builds extensions with a toolkit of its own platform.
Check check_torch(const ActiveTorch& torch, Release toolkit);

} // namespace gpucompat
