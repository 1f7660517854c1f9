#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpucompat {

/// "/a/b/" for "/a/b/c.h" and for "/a/b/c/". Empty for "/".
std::string_view folder_above(std::string_view path);

/// Whether there is a file at the path, on disk or in an overlay.
using FileExists = std::function<bool(const std::string& path)>;

/// The path under the first of `folders` that has the header which an #include spells so.
std::optional<std::string> find_header(std::string_view spelled, std::span<const std::string> folders,
                                       const FileExists& exists);

/// Where a build plainly searches when its flags are not known: each folder from the includer's up to the root, and
/// the include folder in each.
std::vector<std::string> folders_around(std::string_view includer, const std::filesystem::path& root);

} // namespace gpucompat
