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

const PlatformConventions& conventions_of(Family platform);

/// NAME=VALUE for the macros of any compiler on Linux that projects test.
const std::vector<std::string>& host_macros();

/// Whether the path leads through a folder in which projects keep copies of other libraries.
bool is_vendored(const std::filesystem::path& relative);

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
