#pragma once

#include "machine/store/packages.h"

#include <optional>
#include <string_view>

namespace gpucompat {

// NVIDIA publishes each component of a release as an archive, and a manifest with their sizes and sums.
// In these functions an empty `part` is the release's whole set of headers.

ReleaseSet releases_in_nvidia_archives();

/// About how much there is to download. Nothing if the archives do not have it.
std::optional<int> megabytes_in_nvidia_archives(Release release, std::string_view part);

/// Puts the headers into the folder `include`, from NVIDIA or from $GPUCOMPAT_NVIDIA_MIRROR. An archive is opened only
/// if its size and sum are the manifest's. Throws `Error`.
void unpack_nvidia_archives(Release release, std::string_view part, const std::filesystem::path& include,
                            const Announce& announce);

} // namespace gpucompat
