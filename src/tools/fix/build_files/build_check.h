#pragma once

#include "tools/fix/assembly.h"

namespace gpucompat::fix {

/// Reads the build before and after the edits, on each release that matters, and says what harm they do or why that is
/// not known. Empty if they do none. What reading does not understand passes only if `options` have the build run.
std::string harm_to_build(const Goal& goal, const Assembly& assembly, const ScanOptions& options,
                          const std::filesystem::path& root);

} // namespace gpucompat::fix
