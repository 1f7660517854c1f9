#pragma once

#include "commands/compdb/unit.h"

#include <optional>

namespace gpucompat {

/// A compiler whose calls are answered.
struct CompilerTool {
    std::string name;
    Compiler compiler = Compiler::gcc;
    std::filesystem::path real; ///< The host compiler behind it. Empty for one of the stand-in toolkit's.
};

/// Where a command stops.
enum class Stage { preprocess, dependencies, syntax, assembly, device_code, object, device_link, archive, link };

/// Some of a command's words.
struct CallArgument {
    std::size_t index = 0;
    std::size_t count = 1;
    std::string value;
    std::optional<Language> language; ///< For a source.
};

/// What one command of gcc, clang, nvcc or hipcc asks for.
struct CompilerCall {
    CompilerTool tool;
    std::filesystem::path directory;
    std::vector<std::string> words;        ///< Those after the compiler, with no response file.
    std::vector<std::string> search_flags; ///< For the folders that CPATH and its like add.
    Stage stage = Stage::link;
    std::vector<CallArgument> sources;   ///< C, C++, CUDA and HIP. "-" is standard input.
    std::vector<CallArgument> inputs;    ///< Any other file: objects, libraries, assembly, headers to precompile.
    std::vector<CallArgument> libraries; ///< The names after -l.
    std::vector<std::filesystem::path> library_folders;
    std::vector<std::string> linker_options;
    std::optional<CallArgument> output;
    std::string output_folder;
    std::string extension = ".o"; ///< Of the output for each source, where none is named.
    std::string dependency_file;
    std::string dependency_target;

    /// Whether a word is one of these, which are separated by spaces.
    bool has(std::string_view spellings) const;
    bool is_to_stand_in() const { return tool.real.empty(); }
    /// The file that it writes for `source`.
    std::filesystem::path output_for(const std::string& source) const;
};

/// Throws `Error` if a response file cannot be read.
CompilerCall parse_compiler_call(CompilerTool tool, std::filesystem::path directory,
                                 const std::vector<std::string>& words);

} // namespace gpucompat
