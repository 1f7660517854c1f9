#pragma once

#include "machine/sdk/toolkit.h"

namespace gpucompat {

/// "HIP 6.4.43484, hipBLAS 2.4.0"
std::string describe_components(const Toolkit& toolkit);

/// What `sdk list` prints: these toolkits, and the other releases that can be installed.
std::string list_as_text(const std::vector<Toolkit>& toolkits);
std::string list_as_json(const std::vector<Toolkit>& toolkits);

} // namespace gpucompat
