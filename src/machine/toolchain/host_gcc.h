#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

/// The GCC whose headers a parse uses. Each path is canonical, and empty if there is no such thing.
struct HostGcc {
    std::filesystem::path directory;   ///< PREFIX/lib/gcc/TRIPLE/VERSION
    std::filesystem::path cxx_headers; ///< Where its <cstdlib> is.
    std::filesystem::path c_headers;   ///< Those of a C library that came with it, as in a conda environment.
    int major = 0;

    /// Whether the canonical `file` is one of these headers.
    bool holds(const std::filesystem::path& file) const;
};

/// The newest GCC for this processor, of the first prefix that has one with its C++ headers; else one without them.
HostGcc find_gcc(const std::vector<std::filesystem::path>& prefixes);

/// That of the g++ on PATH, else the system's, else the active conda environment's.
const HostGcc& host_gcc();

enum class StandardLibrary { c, cxx };

/// Throws an `Error` that says what to install, unless `gcc` or one of the `searched` folders has the library's
/// headers.
void require_headers_of(StandardLibrary library, const HostGcc& gcc, std::set<std::string> searched);

} // namespace gpucompat
