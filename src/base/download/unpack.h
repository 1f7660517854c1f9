#pragma once

#include <filesystem>
#include <string_view>

namespace gpucompat {

/// Writes what a compressed tar archive holds in TOP/`folder`, whatever its TOP, into `destination`. A link becomes a
/// copy, so nothing leads out of `destination`. Throws an `Error` that starts with `name` if the archive is damaged, or
/// has a path or link that would.
void unpack_folder(std::string_view archive_bytes, std::string_view name, const std::filesystem::path& folder,
                   const std::filesystem::path& destination);

} // namespace gpucompat
