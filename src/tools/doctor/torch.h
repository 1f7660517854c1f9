#pragma once

#include "machine/toolchain/checks.h"

namespace gpucompat {

struct ActiveTorch {
    std::string version;
    std::optional<Release> built_for; ///< Nothing for a build without GPU code.
};

/// That of the active virtual or conda environment. It runs no Python.
std::optional<ActiveTorch> active_torch(const Machine& machine);

/// Whether it builds extensions with a toolkit of its own platform.
Check check_torch(const ActiveTorch& torch, Release toolkit);

} // namespace gpucompat
