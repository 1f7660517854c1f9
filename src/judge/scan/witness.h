#pragma once

#include "judge/scan/passes.h"

namespace gpucompat {

/// Parses the unit against other releases, and turns each open error into a finding whose line builds on one of them:
/// the difference between the two releases accounts for it.
void seek_witnesses(const Workspace& workspace, const Pass& pass, Judgement& judgement);

} // namespace gpucompat
