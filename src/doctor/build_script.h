#pragma once

#include "gpucompat/release.h"

#include <vector>

namespace gpucompat {

enum class ScriptSyntax { cmake, make };

/// Whether a statement takes effect with a given toolkit.
enum class Reached { never, perhaps, always };

struct ScriptWord {
    std::string text;
    unsigned line = 1;
};

/// A CMake command, or a Makefile's line with its continuations.
struct Statement {
    std::string command; ///< In lower case. For a Makefile, the first word.
    /// Split at blanks, quotes, brackets, commas, semicolons and equals signs, so lists and flags fall apart.
    std::vector<ScriptWord> words;
    Reached reached = Reached::always;
};

/// Reads a build script without running it. Comments are left out. Plain tests of the toolkit's version are decided for
/// `release`; a branch under any other test of a version is taken to be rightly guarded.
std::vector<Statement> read_build_script(std::string_view text, ScriptSyntax syntax, Release release);

/// CUDAToolkit_VERSION, CMAKE_CUDA_COMPILER_VERSION and the like.
bool is_toolkit_version(std::string_view variable, Family family);

std::string lowercase(std::string_view text);

} // namespace gpucompat
