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

/// The language in which such a file is compiled for the platform that it is most plainly written for.
Language infer_language(const UnlistedFile& source, const Flags& extra);

/// The flags that are known of a file before any is inferred.
using StartingFlags = std::function<Flags(const UnlistedFile& source, Family platform)>;

/// For each file, the ways to compile it: one for each platform that it can be built for.
std::vector<std::vector<Unit>> infer_units(const std::vector<UnlistedFile>& files, const StartingFlags& flags_for,
                                           const Flags& extra);

/// The families of `reach`, and that of the unit's own language.
std::set<Family> families_of(Language language, const Reach& reach);

} // namespace gpucompat
