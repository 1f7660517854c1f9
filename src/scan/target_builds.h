#pragma once

#include "build/running/recording.h"
#include "scan/targets.h"

namespace gpucompat {

using Recordings = std::map<Release, Recording>;

/// What `options.build_command` does on each target. `inferred` tells which libraries' headers the stand-ins need.
/// While the project and the environment stay as they are, a process runs no build twice.
Recordings record_builds(const ScanOptions& options, const Project& inferred, const Targets& targets,
                         const Rules& rules);

} // namespace gpucompat
