#pragma once

#include "guards/suspects.h"

namespace gpucompat {

/// Looks among `tests` for one whose number, or direction, lets `site` be active on the `bad` releases next to
/// `release`. Its rewrite keeps the site off those, and changes nothing on others. The reason is left empty.
std::optional<Suspect> misplaced_threshold(Scenarios& scenarios, const std::vector<VersionTest>& tests, Site site,
                                           const ReleaseSet& bad, Release release);

} // namespace gpucompat
