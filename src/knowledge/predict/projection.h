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

/// The name under which generated headers include rules/prelude/generated.h.
inline constexpr std::string_view generated_prelude = "gpucompat_generated.h";

/// A header that declares these entries, for C, C++, CUDA and HIP alike.
std::string header_text(const std::vector<ProjectedEntry>& entries, Release release, const Catalog& catalog);

} // namespace gpucompat
