#pragma once

#include "build/reading/evaluation.h"

namespace gpucompat::reading {

/// A compiler's or linker's command, as a reader has put it together.
struct CompilerWords {
    Compiler compiler = Compiler::gcc;
    std::filesystem::path folder;
    std::vector<Text> words; ///< Flags and sources.
    Origin at = 0;           ///< Stands in for the place of what is written nowhere.
    bool is_on_request = false;
    bool has_default_architectures = false; ///< Its build system picks some that suit the toolkit or the machine.
};

/// Adds the command to the outcome, under the present doubt.
void add_command(Evaluation& evaluation, const CompilerWords& command);

/// The words of a line of flags, as a shell splits it.
std::vector<Text> shell_words(TextView line);

/// The commands of a shell script, each as its words. What the shell would expand is unknown.
std::vector<std::vector<Text>> shell_commands(TextView script);

/// Adds a command, given with its program, if that is a compiler or a linker.
void add_program(Evaluation& evaluation, const std::vector<Text>& words, CompilerWords command);

/// The flags that ask for each item of a list such as "61-real;75", "7.0+PTX Ampere" or "gfx906;gfx90a:xnack-".
std::vector<Text> architecture_flags(TextView list);

} // namespace gpucompat::reading
