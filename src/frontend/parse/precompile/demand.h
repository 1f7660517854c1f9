#pragma once

#include "commands/project/include_graph.h"

#include <span>

namespace gpucompat {

/// The headers that are worth precompiling for a unit.
struct LeadingHeaders {
    bool has_standard = false;        ///< Whether it reads any of the C++ library's.
    std::vector<std::string> ordered; ///< Those of the SDK's and of other libraries', in their order.
};

/// A guess, made without a parse. A wrong one costs only time.
LeadingHeaders leading_headers(const Unit& unit, IncludeGraph& includes);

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
