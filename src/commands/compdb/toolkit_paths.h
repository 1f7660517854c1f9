#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gpucompat {

/// A toolkit's include folder, or a folder under it.
struct ToolkitFolder {
    std::filesystem::path root; ///< It may not exist on this machine.
    std::string subdirectory;   ///< The path from the include folder.
    bool is_shared = false;     ///< It also holds headers that no other toolkit would supply, as a conda prefix does.
};

/// Tells by its content whether `folder` is one, or by its name if it does not exist.
std::optional<ToolkitFolder> toolkit_folder(const std::filesystem::path& folder,
                                            const std::filesystem::path& project_root);

} // namespace gpucompat
