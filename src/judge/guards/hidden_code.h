#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// Whether the macro is undefined where it was asked about, and is one that a build for the parse's platform may
/// define.
bool is_open_switch(const MacroUse& use, Scenarios& scenarios, const IsFixed& fixed);

/// As `Guards::hidden_code`.
std::vector<HiddenCode> find_hidden_code(Scenarios& scenarios, const IsFixed& fixed);

/// As `Guards::demanded_switches`.
std::vector<std::string> find_demanded_switches(Scenarios& scenarios, const IsFixed& fixed);

} // namespace gpucompat
