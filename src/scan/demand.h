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

    /// Of many orders it reads a sample.
    HeaderDemand(const std::vector<Order>& orders, const Overlay& overlay, const History& history);

    bool wants_standard_headers(const Unit& unit) const;

    /// The number of units that are compiled like this one, and whose headers of the SDK's start with `headers`.
    std::size_t units_starting_with(const Unit& unit, std::span<const std::string> headers) const;

    /// The number of units with the very flags of this one that open with `header`.
    std::size_t units_opening_with(const Unit& unit, const OpeningHeader& header) const;

private:
    std::size_t units_under(const std::string& key) const;

    std::map<Language, std::size_t> standard_parses_;
    std::map<std::string, std::set<const Unit*>> units_;
};

} // namespace gpucompat
