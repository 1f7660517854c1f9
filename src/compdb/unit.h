#pragma once

#include "gpucompat/report.h"
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

enum class Language { c, cxx, cuda, hip };

/// The compiler that a command names, which decides the macros and include folders that come unasked.
enum class Compiler { gcc, clang, nvcc, hipcc };

enum class FlagSource { database, inferred };

/// Whether the host's stubs of kernel templates are local to an object, so that no other object's can be linked.
enum class KernelStubs { unknown, by_release, local, shared };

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
    /// Those that only `code=` names. Beside code=sm_86, it is arch=compute_80 that sets __CUDA_ARCH__.
    std::set<std::string> assembled_only;
    std::set<std::string> nvcc_options; ///< Those that nvcc itself is given, less their values but for -std's.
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
    KernelStubs kernel_stubs = KernelStubs::unknown; ///< Known only for an object that a build was seen to link.
};

/// Whether the unit's arguments define or undefine the macro.
bool sets_macro(const Unit& unit, std::string_view name);

/// Adds -D`definition`, and notes that it is assumed.
void assume_defined(Unit& unit, const std::string& definition);

} // namespace gpucompat
