#pragma once

#include "commands/project/recorded_commands.h"

namespace gpucompat {

/// Scans the commands of one build. The report speaks only of `judged`, which are among the options' targets.
/// Throws `Error` and `Interrupted`.
Report scan_recorded(const ScanOptions& options, const RecordedCommands& recorded, const ReleaseSet& judged);

/// Runs `options.build_command` for each target, and judges what it did. Throws `Error` and `Interrupted`.
Report scan_build(const ScanOptions& options);

} // namespace gpucompat
