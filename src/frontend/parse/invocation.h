#pragma once

#include "commands/compdb/unit.h"
#include "frontend/facts/header_set.h"

namespace gpucompat {

/// The name under which clang is given rules/prelude/nvcc.h.
inline constexpr const char* nvcc_prelude_path = "/gpucompat-built-in/nvcc.h";

/// The compiler whose errors count.
enum class RealCompiler { clang, gcc_c, gcc_cxx, nvcc };

RealCompiler real_compiler_of(const Unit& unit);

/// The folder of the compiler headers (stddef.h and the like) of the Clang that this build links.
std::string_view clang_resource_directory();

/// The flags that make clang see `unit` as its own compiler would, with these headers. `architecture` names the device
/// pass, as in "sm_80" or "gfx90a"; it is empty for the host pass.
std::vector<std::string> clang_arguments(const Unit& unit, const HeaderSet& headers, std::string_view architecture);

/// The folder that one of those flags adds to the search for headers. Empty for any other flag.
std::string directory_searched_by(std::string_view argument);

/// The folders that the environment adds to every compiler's search. An empty one ends each variable's.
std::vector<std::string> environment_directories();

/// All those folders, with the system's.
std::set<std::string> searched_directories(const std::vector<std::string>& arguments);

} // namespace gpucompat
