#pragma once

#include "commands/project/project.h"

namespace gpucompat {

struct FileTree {
    std::set<std::string> files; ///< Absolute. A link to a file is listed under its own name.
    std::set<std::filesystem::path> build_directories;
    std::vector<SkippedFile> unreadable_folders;
};

/// Whether a build system generates into `folder`, and it is not a source folder too.
bool is_build_directory(const std::filesystem::path& folder);

/// The files under `folders` whose name is `wanted`. It leaves out what .gitignore does, build folders and Python
/// environments, unless such a folder is itself one of `folders`, and follows no link to a folder.
FileTree list_files(const std::filesystem::path& root, const std::vector<std::filesystem::path>& folders,
                    const std::function<bool(std::string_view path)>& wanted);

} // namespace gpucompat
