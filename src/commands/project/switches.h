#pragma once

#include "commands/project/include_graph.h"

#include <set>
#include <string>
#include <vector>

namespace gpucompat {

/// A file whose flags are inferred, as it would be compiled for one platform.
struct PlatformUnit {
    Unit unit;
    const Reach* reach = nullptr;

    bool may_be_for_device = false; ///< Whether a C++ file may go to the GPU compiler, if it needs that one's macros.
    bool reaches_other_platform = false; ///< Whether it includes another's headers even with its switches on.
};

/// Turns on the macros that select the project's build for `platform`, in each unit that tests them. A macro that a
/// unit's arguments define or undefine stays as it is.
void turn_on_gpu_build(std::vector<PlatformUnit>& units, Family platform);

} // namespace gpucompat
