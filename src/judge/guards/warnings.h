#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// See `Guards::check_guards`.
std::vector<Finding> guard_warnings(Scenarios& scenarios, FlagSource flags);

} // namespace gpucompat
