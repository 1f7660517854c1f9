#pragma once

#include "frontend/facts/context.h"
#include "knowledge/rules/behaviour.h"

namespace gpucompat {

/// Warnings of kind `behaviour`. Their `targets` are all known releases that each concerns.
std::vector<Finding> check_behaviour(const BehaviourRules& rules, const Context& context);

} // namespace gpucompat
