#include "commands/project/include_search.h"
#include "base/io/file.h"

namespace gpucompat {

std::string_view folder_above(std::string_view path) {
    return path.size() < 2 ? "" : path.substr(0, path.rfind('/', path.size() - 2) + 1);
}

std::optional<std::string> find_header(std::string_view spelled, std::span<const std::string> folders,
                                       const FileExists& exists) {
    for (const std::string& folder : folders) {
        if (std::string path = folder + (folder.ends_with('/') ? "" : "/") + std::string(spelled); exists(path)) {
            return path;
        }
    }
    return std::nullopt;
}

std::vector<std::string> folders_around(std::string_view includer, const std::filesystem::path& root) {
    std::vector<std::string> folders;
    for (std::string_view folder = folder_above(includer); is_within(folder, root); folder = folder_above(folder)) {
        folders.insert(folders.end(), {std::string(folder), std::string(folder) + "include/"});
    }
    return folders;
}

} // namespace gpucompat
