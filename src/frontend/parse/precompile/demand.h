#pragma once

#include "frontend/parse/precompile/leading_headers.h"

#include <span>

namespace gpucompat {

/// How often the files that a scan has to parse will want the same headers, and so which are worth precompiling.
class HeaderDemand {
public:
    /// `releases` has the number that each unit is judged on. All units count: a sample misses each group that is a
    /// small part of a large tree.
    HeaderDemand(const std::map<const Unit*, std::size_t>& releases, IncludeGraph& includes);

    bool wants_standard_headers(const Unit& unit) const;

    /// The number of units that are compiled like this one, and whose ordered headers start with `headers`.
    std::size_t units_starting_with(const Unit& unit, std::span<const std::string> headers) const;

private:
    std::map<Language, std::size_t> standard_parses_;
    std::map<std::string, std::size_t> counts_; ///< By the digest of a key.
};

} // namespace gpucompat
