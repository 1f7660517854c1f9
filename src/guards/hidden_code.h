#pragma once

#include "guards/scenarios.h"

namespace gpucompat {

/// See `Guards::hidden_gpu_code`.
std::vector<Finding> hidden_code_notes(Scenarios& scenarios);

} // namespace gpucompat
