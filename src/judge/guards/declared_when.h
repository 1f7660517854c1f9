#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// A condition, in the project's own words, that holds at `use` on just those known releases on which one of
/// `declarations` is active. Empty if there is none, as when the macro is undefined again before the use.
std::string declared_when(Scenarios& scenarios, const std::vector<TokenRef>& declarations, TokenRef use);

} // namespace gpucompat
