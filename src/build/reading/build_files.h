#pragma once

#include "build/reading/traced_text.h"
#include "gpucompat/scan.h"

#include <map>
#include <unordered_map>

namespace gpucompat::reading {

inline constexpr std::size_t max_build_file_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t max_build_bytes = std::size_t{64} << 20U;

/// Reads each build file once, and numbers the bytes of them all.
class BuildFiles {
public:
    BuildFiles(std::filesystem::path root, Overlay overlay) : root_(std::move(root)), overlay_(std::move(overlay)) {}

    const std::filesystem::path& root() const { return root_; }

    /// Without a byte-order mark and carriage returns. Null if no regular file under the root is there. Throws `Error`
    /// if it is unreadable, binary or past a limit.
    const Text* text_of(const std::filesystem::path& path);

    /// A build is read several times over, so the file system's answers are kept.
    const std::filesystem::path& real_path(const std::filesystem::path& path);
    const std::vector<std::filesystem::path>& matches(const std::filesystem::path& folder, const std::string& pattern);

    Place place_of(Origin origin) const;
    /// The line at `place`, without its line end.
    std::string line_at(const Place& place) const;

private:
    struct File {
        std::string name; ///< As a report gives it.
        std::string content;
        std::vector<std::size_t> line_starts;
        Text text;
    };

    std::filesystem::path root_;
    Overlay overlay_;
    std::map<Origin, File> files_; ///< By the origin of the first byte.
    std::map<std::string, const File*> by_name_;
    std::unordered_map<std::string, std::filesystem::path> real_paths_;
    std::map<std::pair<std::string, std::string>, std::vector<std::filesystem::path>> matches_;
    Origin next_origin_ = 1;
};

} // namespace gpucompat::reading
