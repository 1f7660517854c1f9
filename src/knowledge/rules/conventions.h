#pragma once

#include "gpucompat/release.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

// How projects name things, from rules/inference.json. A platform is CUDA or ROCm.

inline constexpr Family all_platforms[] = {Family::cuda, Family::rocm};

struct PlatformConventions {
    std::vector<std::string> words;           ///< What a switch calls it: CUDA.
    std::vector<std::string> main_headers;    ///< Those without which there is no GPU build.
    std::vector<std::string> compiler_macros; ///< NAME=VALUE, where any version is later than all real ones.
    std::vector<std::string> header_macros;   ///< The same for what its headers define.
    std::vector<std::string> name_prefixes;
};

/// A Python package that brings headers, and a way to build against them.
struct PythonPackage {
    std::string name;                         ///< For people.
    std::string package;                      ///< Its folder in site-packages.
    std::vector<std::string> headers;         ///< Patterns.
    std::vector<std::string> removed;         ///< Patterns of the names and headers that its later versions lack.
    std::vector<std::string> include_folders; ///< Under its folder.
    std::vector<std::string> sdk_headers;     ///< Those that its own include, and the history cannot write.
    std::vector<std::string> flags;
    std::vector<std::string> cuda_flags;
    std::vector<std::string> hip_flags;
};

const PlatformConventions& conventions_of(Family platform);

/// NAME=VALUE for the macros of any compiler on Linux that projects test.
const std::vector<std::string>& host_macros();

/// Whether the path leads through a folder in which projects keep copies of other libraries.
bool is_vendored(const std::filesystem::path& relative);

/// The package to which the header that an #include spells so belongs, or null.
const PythonPackage* python_package_of(std::string_view spelled);

/// The package whose later versions lack the name or the header, or null.
const PythonPackage* python_package_that_removed(std::string_view name);

/// The platform whose names begin as this one does: cudaFree, CUresult, hipblasCreate.
std::optional<Family> platform_by_prefix(std::string_view name);

/// What a macro's name alone says of its effect on the build for a platform.
enum class SwitchName {
    reserved,       ///< A compiler, a system or the SDK sets it, and no build does.
    refusing,       ///< NO_CUDA, DEBUG
    other_platform, ///< USE_HIP, for CUDA.
    neutral,        ///< MULTINODE
    platform,       ///< SPLA_CUDA, MULTI_GPU
    enabling,       ///< GPU, USE_CUDA, CUDA_ENABLED
};

SwitchName classify_switch(std::string_view macro, Family platform);

} // namespace gpucompat
