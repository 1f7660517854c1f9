#pragma once

#include "scan/passes.h"

namespace gpucompat {

/// What `parse` gives. Headers from outside the project that a second unit wants too are precompiled into the cache
/// folder. Any trouble with that leads to the plain parse. Throws `Error`.
Facts parse_sharing_headers(const Workspace& workspace, const ParseRequest& request);

} // namespace gpucompat
