#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace gpucompat {
namespace fs = std::filesystem;

inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20U;

/// The bytes of a regular file. Throws `Error` if it is anything else, unreadable, or longer than `limit`.
std::string read_file(const std::filesystem::path& path, std::size_t limit = max_source_bytes);

/// Writes beside `path` and renames, so the file is always whole, old or new. An existing file keeps its mode.
/// Throws `Error`.
void write_file(const std::filesystem::path& path, std::string_view content);

/// A path or a string, as a parameter. Making a path of a string would take it apart first.
struct PathText {
    PathText(const std::filesystem::path& path) : text(path.native()) {}
    PathText(const std::string& path) : text(path) {}
    PathText(std::string_view path) : text(path) {}
    PathText(const char* path) : text(path) {}
    std::string_view text;
};

/// Whether `path` is `folder` or lies under it. Both are compared as written.
bool is_within(PathText path, PathText folder);

/// `path` relative to `root` if it lies under it, else as it is.
std::string display_path(const std::filesystem::path& path, const std::filesystem::path& root);

std::filesystem::path cache_directory(); ///< $XDG_CACHE_HOME/gpucompat. It may not exist yet.
std::filesystem::path data_directory();  ///< $XDG_DATA_HOME/gpucompat. It may not exist yet.

/// A new private folder, removed with all that it holds.
class TemporaryDirectory {
public:
    explicit TemporaryDirectory(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace gpucompat
