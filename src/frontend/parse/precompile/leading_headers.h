#pragma once

#include "base/syntax/sources.h"
#include "commands/project/include_graph.h"

namespace gpucompat {

/// A header of the project's before which the unit has nothing but comments, #pragma once and the #includes that lead
/// to it.
struct OpeningHeader {
    std::string subject; ///< With its quotes or brackets, such that an #include anywhere finds the same file.
    std::string path;
    std::string includer;
    std::size_t offset = 0;      ///< Of the #include in that file.
    std::size_t sdk_headers = 0; ///< How many of the unit's leading ones have been read at its end.
};

/// The headers that are worth precompiling for a unit.
struct LeadingHeaders {
    bool has_standard = false;          ///< Whether it reads any of the C++ library's.
    std::vector<std::string> sdk;       ///< In their order, up to the first of another library that is there.
    std::vector<OpeningHeader> opening; ///< Each includes the next.
};

/// A guess, made without a parse. A wrong one costs only time.
LeadingHeaders leading_headers(const Unit& unit, IncludeGraph& includes, Sources& sources);

} // namespace gpucompat
