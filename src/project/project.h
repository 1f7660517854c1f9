#pragma once

#include "gpucompat/scan.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

enum class Language { c, cxx, cuda, hip };

/// The compiler that a command names, which decides the macros and include folders that come unasked.
enum class Compiler { gcc, clang, nvcc, hipcc };

enum class FlagSource { database, inferred };

/// One way to compile one file. All paths are absolute and canonical.
struct Unit {
    std::filesystem::path file;
    Language language = Language::cxx;
    Compiler compiler = Compiler::gcc;
    FlagSource flag_source = FlagSource::inferred;
    /// What clang needs of the command, each flag one word (-I/x, -isystem/x, -iquote/x, -include/x, -DX=1, -UX, -W...,
    /// -f...), with the macros that nvcc derives from its flags. Only flags in the table get here, so none runs code or
    /// writes. It has no -x, -std, architecture or toolkit folder.
    std::vector<std::string> arguments;
    std::string standard;                   ///< As spelled after -std=, or empty.
    std::vector<std::string> architectures; ///< Each one named, as spelled: sm_75, compute_80, gfx90a, native.
    /// The folders under a toolkit's include folder that the command searches, such as "cccl" or "hipblas".
    std::vector<std::string> toolkit_subdirectories;
    /// The families whose headers an #include names, in any branch of the file or of the headers that it reaches.
    /// CUDA and HIP sources have their own.
    std::set<Family> families;
    std::set<std::string> sdk_includes;  ///< Those headers, as they are spelled.
    std::vector<Assumption> assumptions; ///< What inference added to the arguments. They have no targets yet.
    std::vector<std::filesystem::path> library_directories; ///< Not the project's, even if they lie under its root.
    /// For a host file that names nothing like the SDK's, and all of whose headers that do are parsed with another
    /// unit: the file and its headers. Otherwise empty.
    std::vector<std::string> bystander_files;
};

/// Whether the unit's arguments define or undefine the macro.
bool sets_macro(const Unit& unit, std::string_view name);

/// Adds -D`definition`, and notes that it is assumed.
void assume_defined(Unit& unit, const std::string& definition);

struct SkippedFile {
    std::filesystem::path file;
    std::string reason;
};

struct Project {
    std::filesystem::path root;
    std::vector<Unit> units;   ///< Sorted, with no two alike, and none that reaches no GPU header.
    std::vector<Unit> headers; ///< Such headers under the scanned paths, to parse alone if no unit includes them.
    std::set<std::filesystem::path> included_headers;  ///< Those of `headers` that an #include of another file names.
    std::vector<SkippedFile> skipped;                  ///< What should have been a unit and cannot be read.
    std::vector<std::filesystem::path> named_toolkits; ///< The roots that the compile commands use, most used first.
    std::vector<std::filesystem::path> generated_directories; ///< Build folders: reported, and never edited.
    Overlay filled_templates;                                 ///< config.h for each config.h.in, beside it.
    Overlay joined_launches; ///< For clang: the files that spell a launch with `<< <`, with `<<<`.
    std::optional<std::filesystem::path> database; ///< The compile_commands.json in use.
    /// The .cu and .hip files under the scanned paths that the database neither lists nor reaches.
    std::vector<std::filesystem::path> unlisted_sources;
};

/// The family of the SDK header that an #include spells so, if it is one.
using HeaderFamily = std::function<std::optional<Family>(std::string_view spelled)>;

/// The git root around the first path; else the current folder if it holds that path; else the path's folder.
std::filesystem::path project_root(const std::vector<std::filesystem::path>& paths);

/// Uses `paths`, `build_directory`, `flags`, `exclude`, `affected_by` and `overlay`. It runs nothing. Throws `Error`.
Project load_project(const ScanOptions& options, const HeaderFamily& family_of);

} // namespace gpucompat
