#pragma once

#include "commands/build/reading/evaluation.h"

namespace gpucompat::reading {

/// A program with its arguments, in a line for the shell. Keywords such as `if` are words too.
struct ShellCommand {
    std::vector<Text> words;
    std::vector<Text> outputs; ///< The files that it is redirected to.
    std::string ending;        ///< `;`, `&&`, `||` or `|`.
};

/// A substitution gives what `shell_output` does, and a variable is unknown unless the environment has it.
std::vector<ShellCommand> shell_commands(Evaluation& evaluation, const std::filesystem::path& folder, TextView line);

/// The words of a line of flags.
std::vector<Text> shell_words(Evaluation& evaluation, const std::filesystem::path& folder, TextView line);

/// What a line prints, without the last line end. It is known for the usual ways to find the toolkit, to take its
/// version apart and to compare numbers.
Text shell_output(Evaluation& evaluation, const std::filesystem::path& folder, TextView line, Origin at);

/// Tells the evaluation which files the command writes, as far as its words show.
void note_effects(Evaluation& evaluation, const std::filesystem::path& folder, const ShellCommand& command, Origin at);

/// What one program prints.
Text program_output(Evaluation& evaluation, const std::filesystem::path& folder, const std::vector<Text>& words,
                    Origin at);

struct ProgramResult {
    Text output;
    bool has_passed = true;
};

/// Nothing if it is not known.
std::optional<ProgramResult> program_result(Evaluation& evaluation, const std::filesystem::path& folder,
                                            const std::vector<Text>& words, const std::string& input);

} // namespace gpucompat::reading
