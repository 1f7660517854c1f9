#pragma once

#include "gpucompat/release.h"

#include <string>
#include <vector>

namespace gpucompat {

/// A library of which Debian's packages hold another version than the release's own, by rules/substitutes.json.
struct Substitute {
    std::string title;
    std::string version;
    std::string own_version;
    std::vector<std::string> headers;   ///< Patterns.
    std::vector<std::string> differing; ///< Patterns of the names and headers in which the two versions differ.
    bool includes_less = false;         ///< An #include that it needs may be needless with the release's own.
};

std::vector<Substitute> substitutes_among(Release release, const std::vector<std::string>& packages);

} // namespace gpucompat
