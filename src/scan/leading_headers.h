#pragma once

#include "project/project.h"
#include "rules/history.h"
#include "syntax/sources.h"

namespace gpucompat {

/// The headers from outside the project that are worth precompiling for a unit.
struct LeadingHeaders {
    bool has_standard = false;    ///< Whether it reads any of the C++ library's.
    std::vector<std::string> sdk; ///< In their order, up to the first header of another library.
};

/// A guess, made without a parse. A wrong one costs only time.
LeadingHeaders leading_headers(const Unit& unit, Sources& sources, const History& history);

} // namespace gpucompat
