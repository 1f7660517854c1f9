#pragma once

#include "project/project.h"

namespace gpucompat {

/// The name under which clang is given rules/prelude/nvcc.h.
inline constexpr const char* nvcc_prelude_path = "/gpucompat-built-in/nvcc.h";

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

    bool is_fetched(const std::string& path) const;
    /// Whether the history wrote the header that an #include spells so, or chose another release's to stand in for it.
    bool is_predicted(const std::string& header) const {
        return evidence == Evidence::predicted || predicted_headers.contains(header);
    }
};

/// The flags that make clang see `unit` as its own compiler would, with these headers. `architecture` names the device
/// pass, as in "sm_80" or "gfx90a"; it is empty for the host pass.
std::vector<std::string> clang_arguments(const Unit& unit, const HeaderSet& headers, std::string_view architecture);

/// The folder that one of those flags adds to the search for headers. Empty for any other flag.
std::string directory_searched_by(std::string_view argument);

/// All those folders, with the system's.
std::set<std::string> searched_directories(const std::vector<std::string>& arguments);

/// The value of __CUDA_ARCH__ for "sm_90a" or "compute_90". 0 for a name without a number.
int cuda_arch_value(std::string_view architecture);

} // namespace gpucompat
