#pragma once

#include "frontend/facts/facts.h"

#include <string_view>

namespace gpucompat {

/// What the parse of one of the project's headers showed, kept for the sources that start from it precompiled.
struct ProjectPart {
    std::string header;
    /// Only those that lie in the project's files. The rest follow from the layer's summary.
    Facts facts;
    std::vector<std::string> names_in_directives;

    std::string to_bytes() const;
    static ProjectPart from_bytes(std::string_view bytes);

    /// Puts its facts before those of a parse that started from it. The inclusions are left to `read_preprocessing`,
    /// which numbers them.
    void add_to(Facts& later) const;
};

} // namespace gpucompat
