#pragma once

#include "judge/analysis/judge.h"
#include "machine/store/substitutes.h"

namespace gpucompat {

/// If the parse read one of the substitute's headers, returns the assumption to report. The judgement then loses the
/// findings that the release's own version might not give, and is unchecked wherever the two may differ.
std::optional<Assumption> allow_for_substitute(const Substitute& substitute, const Context& context,
                                               Judgement& judgement);

} // namespace gpucompat
