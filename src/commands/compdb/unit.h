#pragma once

#include "gpucompat/report.h"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

enum class Language { c, cxx, cuda, hip };

/// The compiler that a command names, which decides the macros and include folders that come unasked.
enum class Compiler { gcc, clang, nvcc, hipcc };

/// `database` also stands for a build that was run. A project whose build files were only read may lack its libraries.
enum class FlagSource { database, build_files, inferred };

enum class ValueKind {
    architecture, ///< compute_60, sm_90a, native, gfx90a
    standard,     ///< c++17
    library,      ///< nvToolsExt
    option,       ///< One of nvcc's own, less its value but for -std's.
};

/// Something in a command that a release may refuse.
struct FlagValue {
    ValueKind kind = ValueKind::option;
    std::string name;
    std::size_t word = 0;       ///< Which of the command's words holds it.
    bool is_overridden = false; ///< A later -arch takes its place.

    friend std::strong_ordering operator<=>(const FlagValue&, const FlagValue&) = default;
};

/// Whether the host's stubs of kernel templates are local to an object, so that no other object's can be linked.
enum class KernelStubs { unknown, by_release, local, shared };

/// What is known of the links that an object goes into.
struct Linkage {
    KernelStubs kernel_stubs = KernelStubs::unknown; ///< Known for an object of nvcc's that is linked.
    bool is_in_program = false;                      ///< Unlike a library, a program must find every symbol.
    /// The link of a program that has no C++ library. The place's file is empty if it is not known.
    std::optional<Place> without_cxx_library;

    friend std::strong_ordering operator<=>(const Linkage&, const Linkage&) = default;
};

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
    std::vector<FlagValue> values; ///< Those that no build file accounts for.
    /// The folders under a toolkit's include folder that the command searches, such as "cccl" or "hipblas".
    std::vector<std::string> toolkit_subdirectories;
    /// The families whose headers an #include names, in any branch of the file or of the headers that it reaches.
    /// CUDA and HIP sources have their own.
    std::set<Family> families;
    std::set<std::string> sdk_includes;  ///< Those headers, as they are spelled.
    std::vector<Assumption> assumptions; ///< What inference added to the arguments. They have no targets yet.
    std::vector<std::filesystem::path> library_directories; ///< Not the project's, even if they lie under its root.
    Linkage linkage;
    bool uses_pytorch = false;      ///< An #include in some branch names one of its headers.
    std::optional<Release> pytorch; ///< The release that it is held against.
};

/// Equal for two units that a parse cannot tell apart, and that get the same verdict from it.
std::string identity_of(const Unit& unit);

/// The year of a language standard, spelled as "c++1y", "gnu99" or "17". 0 for none.
int year_of_standard(std::string_view standard);

/// The macro that a -D or a -U names. Empty for any other argument.
std::string_view macro_set_by(std::string_view argument);

using Definitions = std::map<std::string, std::string, std::less<>>;

/// The macros that the -D and -U among these arguments leave defined, with their values.
Definitions definitions_in(const std::vector<std::string>& arguments);

/// Whether the unit's arguments define or undefine the macro.
bool sets_macro(const Unit& unit, std::string_view name);

/// Adds -D`definition`, and notes that it is assumed.
void assume_defined(Unit& unit, const std::string& definition);

} // namespace gpucompat
