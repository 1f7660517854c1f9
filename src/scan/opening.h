#pragma once

#include "parse/precompiled.h"
#include "scan/leading_headers.h"

namespace gpucompat {

/// `parse_after`, for a layer that holds the last header of `chain`. It gives nothing unless the source does open so.
std::optional<Facts> parse_past_opening(const Precompiled& precompiled, std::span<const OpeningHeader> chain,
                                        Sources& sources, const ParseRequest& request, const IsWeighty& is_weighty);

} // namespace gpucompat
