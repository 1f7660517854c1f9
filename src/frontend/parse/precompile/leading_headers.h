#pragma once

#include "commands/project/include_graph.h"

namespace gpucompat {

/// The headers that are worth precompiling for a unit.
struct LeadingHeaders {
    bool has_standard = false;        ///< Whether it reads any of the C++ library's.
    std::vector<std::string> ordered; ///< Those of the SDK's and of other libraries', in their order.
};

/// A guess, made without a parse. A wrong one costs only time.
LeadingHeaders leading_headers(const Unit& unit, IncludeGraph& includes);

} // namespace gpucompat
