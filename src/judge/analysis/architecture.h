#pragma once

#include "judge/analysis/judge.h"

namespace gpucompat {

/// The `cause` of such findings starts with this, and goes on with the architecture's number.
inline constexpr std::string_view architecture_cause = "compiled-for-sm_";

/// The finding for a use of a device function that the toolkit declares only for later architectures than one which the
/// unit names. Nothing for any other error.
std::optional<Finding> blame_architecture(const UnitParse& parsed, const Diagnostic& diagnostic, TokenRef site);

} // namespace gpucompat
