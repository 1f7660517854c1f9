#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

struct Changes {
    std::set<std::filesystem::path> files; ///< Canonical.
    /// Set if a change can affect files that do not include it: "CMakeLists.txt changed".
    std::string reason_to_scan_all;
};

/// The changes if just `files` have changed.
Changes changes_in(const std::vector<std::filesystem::path>& files, const std::filesystem::path& root,
                   const std::vector<std::filesystem::path>& rule_directories);

/// What differs in the work tree at `root`, untracked files included, from the point where it forked from the git
/// revision `reference`. It runs no program, whatever the repository's configuration says. Throws `Error`.
Changes changes_since(const std::string& reference, const std::filesystem::path& root,
                      const std::vector<std::filesystem::path>& rule_directories);

} // namespace gpucompat
