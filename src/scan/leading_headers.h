#pragma once

#include "scan/passes.h"

namespace gpucompat {

/// A guess, made without a parse, at the headers from outside the project that are worth precompiling for the unit:
/// the SDK's in their order, then standard ones sorted. A wrong guess costs only time.
std::vector<std::string> leading_headers(const Workspace& workspace, const ParseRequest& request);

} // namespace gpucompat
