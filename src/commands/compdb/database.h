#pragma once

#include "commands/compdb/flags.h"

namespace gpucompat {

/// An entry of compile_commands.json.
struct CompileCommand {
    std::filesystem::path directory;
    std::filesystem::path file; ///< Canonical, as far as it exists.
    std::string program;        ///< The compiler, past any shell and launchers.
    Compiler compiler = Compiler::gcc;
    std::vector<std::string> words; ///< Those after the compiler, with the flags that it takes from its environment.
    std::string problem;            ///< Why the command was not understood, if so.
};

/// The database in `build_directory`, where its absence is an `Error`; else the one that the project has, if any.
std::optional<std::filesystem::path> find_database(const std::optional<std::filesystem::path>& build_directory,
                                                   const std::filesystem::path& root,
                                                   const std::filesystem::path& first_path);

/// Sorted by file. Throws `Error`.
std::vector<CompileCommand> read_database(const std::filesystem::path& path);

/// The command whose file's path is most like `file`. `commands` is sorted, and not empty.
const CompileCommand& nearest_command(const std::vector<CompileCommand>& commands, const std::filesystem::path& file);

/// The language in which the command's compiler takes its file without -x. Nothing for Fortran or assembly.
std::optional<Language> default_language(const CompileCommand& command);

/// The toolkit roots that its flags and its compiler's path point at. They may not exist.
std::vector<std::filesystem::path> toolkits_named_by(const CompileCommand& command, const Flags& flags);

// Both find the compiler's call in an entry's command, whatever shell, launchers and other commands stand around it.
// They fill in the rest of `command` from its directory and file, or else its problem.

void take_arguments(CompileCommand& command, const std::vector<std::string>& arguments);

void take_command_line(CompileCommand& command, std::string_view line);

} // namespace gpucompat
