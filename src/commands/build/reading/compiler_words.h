#pragma once

#include "commands/build/reading/evaluation.h"

namespace gpucompat::reading {

/// Where objects go, if no later command names them.
enum class Destination { unknown, library, program };

/// A compiler's or linker's command, as a reader has put it together.
struct CompilerWords {
    std::string program; ///< A name that `compiler_named` knows.
    std::filesystem::path folder;
    std::vector<Text> words;
    Origin at = 0; ///< Stands in for the place of what is written nowhere.
    /// What the build system chooses in place of a list, such as "native". No release refuses it.
    std::string chosen_architectures;
    Destination destination = Destination::unknown;
};

/// Adds the command to the build, under the present doubt.
void add_command(Evaluation& evaluation, const CompilerWords& command);

/// nvcc's flags for "7.5", "8.6+PTX" or "Pascal", as FindCUDA and PyTorch write them.
std::vector<Text> dotted_architecture_flags(Evaluation& evaluation, TextView list);

} // namespace gpucompat::reading
