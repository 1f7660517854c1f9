#pragma once

#include "frontend/parse/precompile/leading_headers.h"
#include "frontend/parse/precompile/precompiled.h"

namespace gpucompat {

/// `parse_after`, for a layer that holds the last header of `chain`. It gives nothing unless the source does open so.
std::optional<Facts> parse_past_opening(const Precompiled& precompiled, std::span<const OpeningHeader> chain,
                                        Sources& sources, const ParseRequest& request,
                                        const CountsAsError& counts_as_error);

} // namespace gpucompat
