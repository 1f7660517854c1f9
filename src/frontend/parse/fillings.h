#pragma once

#include "frontend/parse/diagnostics.h"

namespace gpucompat {

/// Sets `facts.fillings`, from the control flow of each function that reads a member which its struct lacks. It needs
/// `facts.project_files`.
void find_fillings(const Diagnostics& diagnostics, Locator& locator, Sources& sources, Facts& facts);

} // namespace gpucompat
