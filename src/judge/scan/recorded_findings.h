#pragma once

#include "commands/build/running/chosen_builds.h"
#include "judge/scan/targets.h"

namespace gpucompat {

/// Adds what a build's commands and its ending say, apart from what the parses of its sources do.
void add_recorded_findings(Report& report, const RecordedBuild& build, const Targets& targets,
                           const ScanOptions& options, const Catalog& catalog);

} // namespace gpucompat
