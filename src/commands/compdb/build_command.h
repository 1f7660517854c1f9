#pragma once

#include "commands/compdb/flags.h"

namespace gpucompat {

/// A value of a command, with the place where it is written. Of `compute_$(SM)` that is where the variable gets its
/// number.
struct BuildValue : FlagValue {
    Compiler compiler = Compiler::gcc;
    Place place;
    unsigned length = 0;            ///< 0 if it is written nowhere, and `place` is that of its command.
    std::optional<Place> condition; ///< What reading could not decide, if the build passes it only perhaps.
};

struct BuildSource {
    std::filesystem::path file; ///< Canonical.
    Language language = Language::cxx;
    std::optional<Place> condition; ///< What reading could not decide, if it is compiled only perhaps.
    Linkage linkage;
};

/// A run of a compiler or a linker that the build files describe.
struct BuildCommand {
    Compiler compiler = Compiler::gcc;
    std::filesystem::path folder;
    Place place; ///< Of its rule or target.
    std::vector<BuildSource> sources;
    Flags flags;                         ///< Those that it surely has.
    std::optional<Flags> possible_flags; ///< If it may have further definitions or options: all of them.
    std::optional<Place> why_possible;   ///< What those depend on.
    std::optional<Place> unknown_flags;  ///< What may give it any other.
    std::vector<BuildValue> values;
};

} // namespace gpucompat
