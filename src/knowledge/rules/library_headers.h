#pragma once

#include <string>
#include <string_view>

namespace gpucompat {

/// The header to include for a name of Thrust, CUB or libcu++, by rules/library-headers.json. Empty for any other name.
std::string library_header_for(std::string_view name);

} // namespace gpucompat
