#pragma once

#include "judge/guards/replay.h"

namespace gpucompat {

/// Whether `replay` reads nothing that `parsed` does not, and skips only code that nothing else leans on: the last
/// statements of a block, and functions that what remains does not name.
bool only_omits_loose_code(const Replay& replay, const Replay& parsed);

} // namespace gpucompat
