#pragma once

#include "gpucompat/release.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gpucompat {

/// An installation or a set of headers. A folder with CUDA and cuDNN in it is two toolkits.
struct Toolkit {
    Release release;
    std::filesystem::path root;
    /// Canonical. A pip layout has several, and a distribution's is /usr/include. CUDA 13's include/cccl is not
    /// listed, because only nvcc searches it.
    std::vector<std::filesystem::path> include_directories;
    std::map<std::string, std::string> components; ///< Each one's version, from its headers: "cuBLAS", "12.4.5".
    std::string origin;                            ///< How it was found: "--sdk", "CUDA_HOME", "sdk install".

    /// The version of one of `components`. Empty if it is not among them.
    std::string component(const std::string& name) const {
        return components.contains(name) ? components.at(name) : "";
    }
};

/// Whether it has the header that an #include spells so.
bool has_header(const Toolkit& toolkit, std::string_view spelled);

/// The toolkits under `root`, CUDA or ROCm first. Throws `Error` if there is none.
std::vector<Toolkit> identify_toolkits(const std::filesystem::path& root);

/// The same, but empty if there is none or `root` does not exist.
std::vector<Toolkit> toolkits_under(const std::filesystem::path& root, const std::string& origin);

struct NamedRoot {
    std::filesystem::path path;
    std::string origin; ///< The variable that names it.
};

/// Where the environment and the compilers on PATH say that the toolkits of these families are, in a build's order.
std::vector<NamedRoot> named_roots(const std::set<Family>& families);

/// The toolkits on this machine, the one that a build would pick first in each family.
std::vector<Toolkit> installed_toolkits();

/// That of the active virtual or conda environment.
std::optional<Toolkit> active_pytorch();

/// The header sets from `sdk install` and `sdk add`, oldest first.
std::vector<Toolkit> stored_toolkits();

/// Where those are kept: a folder, or a link to one, for each release.
std::filesystem::path store_directory();

/// "cuda-12.4".
std::string folder_name(Release release);

} // namespace gpucompat
