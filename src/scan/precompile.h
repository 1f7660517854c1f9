#pragma once

#include "scan/passes.h"

namespace gpucompat {

/// Every unit has a first pass. Which of them need another is not known beforehand.
enum class PassOrder { first, later };

/// What `parse` gives. It starts from the most precompiled headers that fit, and builds those that the workspace has a
/// demand for. Any trouble with that leads to the plain parse. Throws `Error`.
Facts parse_sharing_headers(const Workspace& workspace, const HeaderSet& headers, const ParseRequest& request,
                            PassOrder order);

} // namespace gpucompat
