#pragma once

#include "judge/behaviour/live_code.h"
#include "knowledge/rules/behaviour.h"

namespace gpucompat {

/// The warnings that one rule gives in one file.
std::vector<Finding> match_behaviour(const BehaviourRule& rule, const Context& context, const LiveCode& code);

} // namespace gpucompat
