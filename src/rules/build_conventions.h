#pragma once

#include "gpucompat/release.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpucompat {

/// How build files name things, from rules/build-files.json. The two lists by platform have its id as their key.
struct BuildConventions {
    std::map<std::string, std::vector<std::string>> packages;          ///< For find_package, in lower case.
    std::map<std::string, std::vector<std::string>> runtime_libraries; ///< A build that links one is for the GPU.
    std::vector<std::string> set_by_cmake;   ///< Patterns of the variables that CMake and its modules set.
    std::vector<std::string> flag_variables; ///< Patterns of those that hold a GPU compiler's or linker's flags.
    std::vector<std::string> architecture_variables;        ///< Patterns of those that list architectures.
    std::map<std::string, std::string> named_architectures; ///< The oldest number that "Pascal" stands for.
};

const BuildConventions& build_conventions();

/// The value of a variable, an expression or a shell command on Linux, with only `platform` installed. It may hold
/// <major> and <minor>. `language` is "shell", "make", "cmake" or "script", which is Python and Meson.
std::optional<std::string> build_fact(const char* language, const std::string& name, Family platform);

} // namespace gpucompat
