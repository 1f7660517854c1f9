#pragma once

#include "judge/scan/passes.h"

namespace gpucompat {

/// Parses the unit against other releases, and turns each open error into a finding whose line builds on one of them:
/// the difference between the two releases accounts for it. Past a missing header it goes by the passes that
/// are `made` anyway.
void seek_witnesses(const Workspace& workspace, const Pass& pass, const std::vector<std::unique_ptr<Pass>>& made,
                    Judgement& judgement);

} // namespace gpucompat
