#pragma once

#include "commands/build/running/scratch_paths.h"
#include "gpucompat/scan.h"

namespace gpucompat {

/// Of the files that a build wrote, those that a compiler may read: its `sources`, headers, and any file with one of
/// the `included_names`. They are given as if it had run in the root.
Overlay generated_files(const ScratchPaths& paths, const std::vector<std::filesystem::path>& written,
                        const std::set<std::filesystem::path>& sources, std::set<std::string> included_names);

/// Whether it is a real object or PTX file that has to do with a GPU toolkit.
bool is_unrecorded_gpu_object(const std::filesystem::path& file);

} // namespace gpucompat
