#pragma once

#include "machine/toolchain/machine.h"

namespace gpucompat {

struct LoaderFolder {
    std::filesystem::path path;
    std::string named_by; ///< A variable or a file; empty for a built-in one.
};

/// In the order in which the dynamic loader tries them.
std::vector<LoaderFolder> loader_folders(const Machine& machine);

/// Whether it is a toolkit's stand-in for the driver, which is only for linking.
bool is_stub(const std::filesystem::path& library);

/// The libcuda that a program would load.
std::optional<std::filesystem::path> driver_library(const Machine& machine);

} // namespace gpucompat
