#pragma once

#include "build/described_flags.h"
#include "project/project.h"

namespace gpucompat {

/// Adds what the `releases` refuse in the build files, and the build files that could not be read. An error that an
/// architecture causes is told where that is written.
void add_build_findings(Report& report, DescribedBuilds& builds, DescribedFlags& flags, const Project& project,
                        const ReleaseSet& releases, const std::optional<std::set<std::filesystem::path>>& affected_by);

} // namespace gpucompat
