#pragma once

#include "gpucompat/report.h"
#include "machine/sdk/toolkit.h"
#include "machine/toolchain/machine.h"

namespace gpucompat {

/// Notes on the faults of these toolkits that may explain errors in `report`, each placed at the first such error.
/// It starts no process, and reads nothing if there is no error. The toolkits of the `further` releases only serve a
/// target beside the one in use, so the environment is not meant to point at them.
std::vector<Finding> toolchain_advisories(const Report& report, const std::vector<Toolkit>& toolkits,
                                          const Machine& machine = Machine::current(), const ReleaseSet& further = {});

} // namespace gpucompat
