#pragma once

#include "knowledge/rules/dating.h"
#include "knowledge/rules/header_structure.h"

namespace gpucompat {

struct ProjectedEntry {
    const HistoryEntry* entry = nullptr;
    bool deprecated = false;
};

/// The entries of `header` on `release`, in order. Empty if neither extracted release next to it has the header.
std::vector<ProjectedEntry> project_header(const History& history, const HistoryHeader& header, Release release);

} // namespace gpucompat
