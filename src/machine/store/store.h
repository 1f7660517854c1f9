#pragma once

#include "machine/sdk/toolkit.h"
#include "machine/store/packages.h"
#include "machine/store/substitutes.h"

namespace gpucompat {

enum class Contents { headers, with_compiler };

/// The releases that `install_sdk` can get, each with its way: "apt", "conda" or "nvidia".
std::map<Release, std::string> packaged_releases();

/// The releases that "cuda@12.4", "cuda@12..13.0" or "rocm@all" names. Those that only NVIDIA's archives have count
/// only if it names no other. Throws `Error` if there is none.
ReleaseSet select_packaged(std::string_view request);

/// Lays a packaged release out in `parent`/cuda-12.4, and returns that folder. It appears whole or not at all, and a
/// finished one is left alone unless its list of packages has changed. Only CUDA has a compiler. Throws `Error`.
std::filesystem::path install_sdk(Release release, Contents contents, const std::filesystem::path& parent,
                                  const Announce& announce);

enum class HeaderSource { packages, nvidia };

/// A release's whole set of headers, or one library's.
struct Download {
    Release release;
    std::string part; ///< Empty for the whole set.
    int megabytes = 0;
    HeaderSource source = HeaderSource::packages;
};

/// Another way to the same headers, for when this one fails.
std::optional<Download> fallback_for(const Download& download);

/// Whether the toolkit has the library that a header belongs to, with or without that header.
bool has_library_of(const Toolkit& toolkit, const std::string& header);

/// The least that brings those of the headers that are packaged for `release`. `is_in_set` says whether the whole set
/// is a way to get one.
std::vector<Download> downloads_for(Release release, const std::set<std::string>& lacking,
                                    const std::function<bool(const std::string& header)>& is_in_set);

/// Where the store keeps it, with its headers under include/. The folder exists only once it is whole.
std::filesystem::path folder_of(const Download& download);

/// Those among what the store holds in `folder_of(download)`. A toolkit that the user added has none.
std::vector<Substitute> substitutes_in(const Download& download);

/// Throws `Error`.
void install_download(const Download& download, const Announce& announce);

/// Links the toolkits under `root` into the store, and returns them. Throws `Error`.
std::vector<Toolkit> add_sdk(const std::filesystem::path& root);

/// Deletes what `install_sdk` put in the store, or the link that `add_sdk` did. Throws `Error`.
void remove_sdk(std::string_view release);

} // namespace gpucompat
