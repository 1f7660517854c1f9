#pragma once

#include "base/io/file.h"
#include "gpucompat/report.h"
#include <algorithm>

namespace gpucompat {

/// What nvcc includes before a CUDA source's first line.
inline constexpr std::string_view implicit_cuda_header = "cuda_runtime.h";

/// The headers to parse against, real or generated.
struct HeaderSet {
    Release release;
    Release platform; ///< The CUDA release under cuDNN or NCCL; otherwise `release`.
    Evidence evidence = Evidence::parsed;
    std::vector<std::filesystem::path> include_directories;
    /// Where the release's own headers are, with the toolkit that generated ones link to for what cannot be generated.
    std::vector<std::filesystem::path> own_directories;
    /// Those of them that hold one library of this very release, though the rest may be predicted.
    std::vector<std::filesystem::path> fetched_directories;
    std::set<std::string> predicted_headers; ///< For a parsed release: those that the toolkit lacks.

    bool is_fetched(const std::string& path) const {
        return std::ranges::any_of(fetched_directories,
                                   [&](const std::filesystem::path& folder) { return is_within(path, folder); });
    }
    /// Whether the history wrote the header that an #include spells so, or chose another release's to stand in for it.
    bool is_predicted(const std::string& header) const {
        return evidence == Evidence::predicted || predicted_headers.contains(header);
    }
};

} // namespace gpucompat
