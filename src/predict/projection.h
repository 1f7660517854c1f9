#pragma once

#include "rules/dating.h"

namespace gpucompat {

struct ProjectedEntry {
    const StoredEntry* entry = nullptr;
    bool deprecated = false;
};

/// The entries of `header` on `release`, in order. Empty if neither extracted release next to it has the header.
std::vector<ProjectedEntry> project_header(const History::Store& store, const StoredHeader& header, Release release);

/// The header of the SDK's that an `include` entry names, or null for one of the system's.
const StoredHeader* included_header(const History::Store& store, const StoredEntry& include);

} // namespace gpucompat
