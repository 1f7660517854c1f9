#pragma once

#include "rules/history_store.h"

namespace gpucompat {

/// The conditions over a line of a header.
struct Conditions {
    std::uint64_t hash = 0;
    bool test_architecture = false;
};

/// The directives of a header on one extracted release, read without its declarations.
struct HeaderStructure {
    std::vector<std::pair<std::size_t, Conditions>> changes; ///< By the line from which they hold.
    std::vector<const StoredHeader*> sdk_includes;
    std::set<std::uint64_t>
        effects; ///< A hash for each system header that it includes and each #error that it can raise.

    Conditions conditions_at(std::size_t line) const;
};

HeaderStructure structure_of(const History::Store& store, const StoredHeader& header, ReleaseMask release);

} // namespace gpucompat
