#pragma once

#include "scan/leading_headers.h"

#include <span>

namespace gpucompat {

/// How often the files that a scan has to parse will want the same headers, and so which are worth precompiling.
class HeaderDemand {
public:
    struct Order {
        const Unit* unit = nullptr;
        std::size_t releases = 1;
    };

    /// It reads every unit, many in `jobs` workers: a sample misses each group that is a small part of a large tree.
    HeaderDemand(const std::vector<Order>& orders, const Overlay& overlay, const History& history, unsigned jobs);

    bool wants_standard_headers(const Unit& unit) const;

    /// The number of units that are compiled like this one, and whose headers of the SDK's start with `headers`.
    std::size_t units_starting_with(const Unit& unit, std::span<const std::string> headers) const;

    /// The number of units with the very flags of this one that open with `header`.
    std::size_t units_opening_with(const Unit& unit, const OpeningHeader& header) const;

private:
    std::size_t count_of(const std::string& key) const;

    std::map<std::string, std::size_t> counts_; ///< By the digest of a key.
};

} // namespace gpucompat
