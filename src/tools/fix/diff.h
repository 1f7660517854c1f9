#pragma once

#include "gpucompat/fix.h"

namespace gpucompat::fix {

/// A unified diff of one file that `git apply` and `patch -p1` accept, whatever bytes it and its name hold.
std::string unified_diff(const ChangedFile& file);

} // namespace gpucompat::fix
