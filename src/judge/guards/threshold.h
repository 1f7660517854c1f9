#pragma once

#include "judge/guards/suspects.h"

namespace gpucompat {

enum class Activity { skipped, compiled };

/// Looks among `tests` for one whose number, or direction, keeps `site` from being as `wanted` on the `bad` releases
/// next to `release`. Its rewrite mends those and, unless it turns the test round, changes nothing on others. The
/// reason is left empty.
std::optional<Suspect> misplaced_threshold(Scenarios& scenarios, const std::vector<VersionTest>& tests, TokenRef site,
                                           Activity wanted, const ReleaseSet& bad, Release release);

} // namespace gpucompat
