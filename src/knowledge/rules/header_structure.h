#pragma once

#include "knowledge/rules/history.h"

namespace gpucompat {

/// The directives of a header on one extracted release, read without its declarations.
struct HeaderStructure {
    struct Branch {
        const HistoryEntry* test = nullptr; ///< Null for the first, which is the whole file.
        bool is_else = false;
        std::size_t parent = 0;
    };

    /// An #include, #error or #warning.
    struct Step {
        const HistoryEntry* entry = nullptr;
        const HistoryHeader* included = nullptr; ///< If it is the SDK's.
        std::size_t branch = 0;
    };

    std::vector<Branch> branches;
    std::vector<std::pair<std::size_t, std::size_t>> changes; ///< Each line from which another branch holds.
    std::vector<Step> steps;
    std::set<std::string_view> undefined; ///< The macros that it has an #undef for.

    std::size_t branch_at(std::size_t line) const;

    /// Whether a condition over that line spells `text`.
    bool is_under_test_of(std::size_t line, std::string_view text) const;
};

/// The header of the SDK's that an `include` entry names, or null for one of the system's.
const HistoryHeader* included_header(const History& history, const HistoryEntry& include);

/// It is worked out once in a process.
const HeaderStructure& structure_of(const History& history, const HistoryHeader& header, ReleaseMask release);

/// The extracted release whose conditions and includes serve for `release`.
ReleaseMask reference_for(const HistoryHeader& header, Release release);

} // namespace gpucompat
