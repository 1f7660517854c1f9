#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct git_repository;
struct git_index;

namespace gpucompat {

/// Patterns as in .gitignore, matched by libgit2. No repository is opened, so a tarball is treated as its clone is,
/// and a checkout's own git settings have no say.
class IgnoreRules {
public:
    /// The .gitignore files under `root`. What git tracks there is not ignored.
    explicit IgnoreRules(const std::filesystem::path& root);
    /// Only these patterns, relative to `root`.
    IgnoreRules(const std::filesystem::path& root, const std::vector<std::string>& patterns);

    /// Whether a pattern matches `path` itself. A folder's path ends in a slash.
    bool ignores(std::string_view path) const;
    /// Whether one matches the file or a folder above it.
    bool ignores_with_parents(std::string_view file) const;

private:
    std::string prefix_;
    std::shared_ptr<git_repository> repository_;
    std::shared_ptr<git_index> index_;
};

} // namespace gpucompat
