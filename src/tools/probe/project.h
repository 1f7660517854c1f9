#pragma once

#include "tools/probe/platform.h"

#include <filesystem>
#include <string>
#include <vector>

namespace gpucompat::probe {

/// The command-line dialect of a GPU compiler. hipcc speaks clang's.
enum class Dialect { nvcc, clang };

/// What a compiler is asked to leave.
enum class Output {
    bundle, ///< Code for several architectures, as a program embeds it.
    cubin,
    ptx,
};

/// One way in which a project compiles device code.
struct Build {
    Platform platform = Platform::cuda;
    Dialect dialect = Dialect::nvcc;
    std::filesystem::path compiler = {}; ///< Empty for the toolkit's own.
    Output output = Output::bundle;
    Words architecture_flags = {};
    Words toolchain_flags = {};              ///< Those that choose the host compiler and the toolkit.
    std::filesystem::path toolkit_root = {}; ///< If a flag names it.
    std::string file = {};                   ///< The first source that is compiled so.
};

/// The distinct builds in the compile_commands.json at or in `path`. Throws `std::runtime_error` if it cannot be
/// read or compiles no device code.
std::vector<Build> read_builds(const std::filesystem::path& path);

/// The builds for a list of architectures as nvcc, CMake, PyTorch or hipcc spell them, one for each platform that it
/// names. Throws `std::runtime_error` on any other spelling.
std::vector<Build> builds_for(const std::string& architectures);

/// The builds of `replacements`, each with the compiler and toolchain flags of the matching ones in `builds`.
std::vector<Build> with_architectures(std::vector<Build> builds, const std::vector<Build>& replacements);

/// The driver functions that a JSON report of `gpucompat scan` lists. Throws `std::runtime_error`.
Words read_driver_symbols(const std::filesystem::path& report);

} // namespace gpucompat::probe
