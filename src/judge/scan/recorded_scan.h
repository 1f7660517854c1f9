#pragma once

#include "commands/build/running/chosen_builds.h"
#include "commands/project/recorded_commands.h"
#include "judge/scan/targets.h"

namespace gpucompat {

/// Scans the commands of one build. The report speaks only of `judged`, which are among the options' targets.
/// Throws `Error` and `Interrupted`.
Report scan_recorded(const ScanOptions& options, const RecordedCommands& recorded, const ReleaseSet& judged);

/// Runs `options.build_command` for each target, and judges what it did. Throws `Error` and `Interrupted`.
Report scan_build(const ScanOptions& options);

/// What `options.build_command` does on each target, or else the builds that were found. `inferred` tells where the GPU
/// code is, and which libraries' headers the stand-ins need. While the project and the environment stay as they are, a
/// process runs no build twice.
std::vector<RecordedBuild> record_builds(const ScanOptions& options, const Project& inferred, const Targets& targets,
                                         const Rules& rules);

} // namespace gpucompat
