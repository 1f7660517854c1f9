#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace gpucompat {

/// Whether there is anything at `path`. A path that cannot be examined counts as absent.
bool is_present(const std::filesystem::path& path);

/// Empty where `read_file` would throw.
std::string bytes_if_readable(const std::filesystem::path& file);

/// Absolute, with no trailing slash, and with links resolved as far as the path exists.
std::filesystem::path resolved(const std::filesystem::path& path);

/// What a shell pattern matches under `folder`, whose own name is taken literally. The highest version comes first.
std::vector<std::filesystem::path> matches_under(const std::filesystem::path& folder, std::string_view pattern);

/// The entries of an environment variable that lists folders, as PATH does.
std::vector<std::filesystem::path> folders_in(const char* variable);

} // namespace gpucompat
