#pragma once

#include "commands/build/described_builds.h"

namespace gpucompat {

struct ConfiguredUnit {
    Unit unit;
    std::vector<BuildValue> values; ///< What the release is asked for. The unit has none.
};

/// A unit of a compile database, which holds one release's choices, as it is compiled on `release`. Where the build
/// files made a choice and make another there, so does the result.
ConfiguredUnit configured_on(Unit unit, Release release, DescribedBuilds& builds);

} // namespace gpucompat
