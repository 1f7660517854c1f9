#pragma once

#include "tools/fix/tasks.h"

namespace gpucompat::fix {

/// Rules out the proposals that edit a generated or fetched file. A finding says whether its own file is one, but a
/// guard or a macro may stand in another.
void spare_generated(std::vector<Task>& tasks, const ProjectCode& code, const ScanOptions& options);

} // namespace gpucompat::fix
