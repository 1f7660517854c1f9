#pragma once

#include "compdb/unit.h"
#include "rules/catalog.h"

namespace gpucompat {

enum class ValueKind {
    architecture, ///< compute_60, sm_90a, native, gfx90a
    standard,     ///< c++17
    library,      ///< nvToolsExt
    definition,   ///< -DX=1 or -UX
    option,       ///< Any other flag, with its value after `=` if the flag table knows that it takes one.
    minimum,      ///< The oldest release that the build accepts: 12.2
};

/// Something that the build files hand to a compiler or a linker.
struct BuildValue {
    ValueKind kind = ValueKind::option;
    std::string name;
    /// Where it is written. Of `compute_$(SM)` that is the number, where the variable gets it.
    Place place;
    unsigned length = 0;
    std::optional<Place> condition; ///< What reading could not decide, if the command has the value only perhaps.
    std::string switch_on;          ///< What its build was taken to be given, to compile GPU code: "GPU=1".
};

/// Nothing if the rules do not know the value.
std::optional<ReleaseSet> releases_taking(const BuildValue& value, const Catalog& catalog);

/// A run of a compiler or a linker that the build files describe.
struct BuildCommand {
    Compiler compiler = Compiler::gcc;
    std::filesystem::path folder;               ///< That of the build file.
    std::vector<std::filesystem::path> sources; ///< Canonical.
    /// If some of its sources could not be worked out, their language.
    std::optional<Language> further_sources;
    std::vector<BuildValue> values;
    Place place;                    ///< Of its rule or target.
    std::optional<Place> condition; ///< What reading could not decide, if it runs only perhaps.
    bool is_on_request = false;     ///< It runs only if the user names its target.
    bool has_unknown_flags = false;
    bool has_unknown_architectures = false;
    bool has_default_architectures = false; ///< It leaves them to CMake or PyTorch, which pick some that suit.
};

} // namespace gpucompat
