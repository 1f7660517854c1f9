#pragma once

#include "commands/build/running/chosen_builds.h"
#include "judge/scan/targets.h"

namespace gpucompat {

/// What `options.build_command` does on each target, or else the builds that were found. `inferred` tells where the GPU
/// code is, and which libraries' headers the stand-ins need. While the project and the environment stay as they are, a
/// process runs no build twice.
std::vector<RecordedBuild> record_builds(const ScanOptions& options, const Project& inferred, const Targets& targets,
                                         const Rules& rules);

} // namespace gpucompat
