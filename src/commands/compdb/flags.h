#pragma once

#include "commands/compdb/unit.h"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

namespace gpucompat {

/// A toolkit's include folder, or a folder under it.
struct ToolkitFolder {
    std::filesystem::path root; ///< It may not exist on this machine.
    std::string subdirectory;   ///< The path from the include folder.
    bool is_shared = false;     ///< It also holds headers that no other toolkit would supply, as a conda prefix does.
};

/// Tells by its content whether `folder` is one, or by its name if it does not exist.
std::optional<ToolkitFolder> toolkit_folder(const std::filesystem::path& folder,
                                            const std::filesystem::path& project_root);

/// What a command says about how to parse, in the terms of `Unit`.
struct Flags {
    std::optional<Language> language;
    std::vector<std::string> arguments;
    std::vector<std::string> nvcc_macros; ///< Further arguments, if nvcc compiles the file as CUDA.
    std::string standard;
    std::vector<std::string> architectures;
    std::set<std::string> compiled_architectures; ///< Those that something other than `code=` names.
    std::vector<FlagValue> values;
    KernelStubs kernel_stubs = KernelStubs::by_release; ///< If nvcc compiles the file, and it is linked.
    std::vector<std::string> toolkit_subdirectories;
    std::vector<std::filesystem::path> toolkits;
    std::string host_compiler; ///< After -ccbin.

    friend bool operator==(const Flags&, const Flags&) = default;
};

/// Passes flags through the table. It remembers what it has learnt about each folder.
class FlagTranslator {
public:
    explicit FlagTranslator(std::filesystem::path project_root) : root_(std::move(project_root)) {}

    /// `words` holds no response file. Paths are relative to `directory`. Any compiler's flags are understood:
    /// `dialect` only decides whether a comma separates values.
    Flags translate(std::span<const std::string> words, Compiler dialect, const std::filesystem::path& directory);

private:
    struct Folder {
        std::string path;
        std::optional<ToolkitFolder> toolkit;
    };

    void add(Flags& flags, std::span<const std::string> words, Compiler dialect, const std::filesystem::path& directory,
             int depth);
    void add_folder(Flags& flags, std::string_view option, const std::filesystem::path& path);

    std::filesystem::path root_;
    std::unordered_map<std::string, Folder> folders_;
};

/// "cudart" for "/x/libcudart.so.12". Empty for a file that is not named like a library.
std::string library_name(const std::filesystem::path& file);

/// The way to compile `file` with `flags` and then `extra`.
Unit make_unit(const std::filesystem::path& file, Language language, Compiler compiler, const Flags& flags,
               const Flags& extra);

} // namespace gpucompat
