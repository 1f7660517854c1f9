#pragma once

#include "commands/compdb/flags.h"
#include "commands/project/include_graph.h"
#include "knowledge/rules/conventions.h"

#include <filesystem>
#include <set>
#include <vector>

namespace gpucompat {

/// A file that no command lists.
struct UnlistedFile {
    std::filesystem::path file;
    Language language = Language::cxx; ///< What its extension or its includers suggest.
    Flags borrowed;                    ///< What a neighbour's command says, if anything.
    Reach reach;
};

/// A file whose flags are inferred, as it would be compiled for one platform.
struct PlatformUnit {
    Unit unit;
    const Reach* reach = nullptr;

    bool may_be_for_device = false; ///< Whether a C++ file may go to the GPU compiler, if it needs that one's macros.
    bool reaches_other_platform = false; ///< Whether it includes another's headers even with its switches on.
};

/// The language in which an unlisted file is compiled for the platform that it is most plainly written for.
Language infer_language(const UnlistedFile& source, const Flags& extra);

/// The flags that are known of a file before any is inferred.
using StartingFlags = std::function<Flags(const UnlistedFile& source, Family platform)>;

/// For each file, the ways to compile it: one for each platform that it can be built for.
std::vector<std::vector<Unit>> infer_units(const std::vector<UnlistedFile>& files, const StartingFlags& flags_for,
                                           const Flags& extra);

/// Turns on the macros that select the project's build for `platform`, in each unit that tests them. A macro that a
/// unit's arguments define or undefine stays as it is.
void turn_on_gpu_build(std::vector<PlatformUnit>& units, Family platform);

/// The families of `reach`, and that of the unit's own language.
std::set<Family> families_of(Language language, const Reach& reach);

} // namespace gpucompat
