#pragma once

#include "doctor/machine.h"
#include "gpucompat/report.h"
#include "sdk/toolkit.h"

namespace gpucompat {

/// Notes on the faults of these toolkits that may explain errors in `report`, each placed at the first such error.
/// It starts no process, and reads nothing if there is no error.
std::vector<Finding> toolchain_advisories(const Report& report, const std::vector<Toolkit>& toolkits,
                                          const Machine& machine = Machine::current());

} // namespace gpucompat
