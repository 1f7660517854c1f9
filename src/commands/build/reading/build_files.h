#pragma once

#include "commands/build/reading/traced_text.h"
#include "commands/compdb/flags.h"
#include "gpucompat/scan.h"

#include <map>
#include <unordered_map>

namespace gpucompat::reading {

inline constexpr std::size_t max_build_file_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t max_build_bytes = std::size_t{64} << 20U;

enum class Depth { folder, tree };

/// Reads each build file once, and numbers the bytes of them all.
class BuildFiles {
public:
    BuildFiles(std::filesystem::path root, Overlay overlay)
        : translator(root), root_(std::move(root)), overlay_(std::move(overlay)) {}

    FlagTranslator translator;

    const std::filesystem::path& root() const { return root_; }

    /// Without a byte-order mark and carriage returns. Null if no regular file under the root is there. Throws `Error`
    /// if it is unreadable, binary or past a limit.
    const Text* text_of(const std::filesystem::path& path);

    /// A build is read several times over, so the file system's answers are kept.
    const std::filesystem::path& real_path(const std::filesystem::path& path);
    bool exists(const std::filesystem::path& path);
    /// Sorted, and spelled as the pattern is. With `tree`, its last part is matched at any depth.
    const std::vector<std::filesystem::path>& matches(const std::filesystem::path& folder,
                                                      const std::filesystem::path& pattern, Depth depth);

    Place place_of(Doubt origin) const;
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
    std::unordered_map<std::string, bool> present_;
    std::map<std::tuple<std::string, std::string, Depth>, std::vector<std::filesystem::path>> matches_;
    Origin next_origin_ = 1;
};

} // namespace gpucompat::reading
