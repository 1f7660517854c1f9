#pragma once

#include "project/flags.h"
#include "project/include_graph.h"

namespace gpucompat {

/// The way to compile a file that no command lists. `borrowed` is what a neighbour's command says, if anything, and
/// `usual` the language that the file's extension or its includers suggest.
Unit infer_unit(const std::filesystem::path& file, Language usual, const Reach& reach, const Flags& borrowed,
                const Flags& extra);

/// The families of `reach`, and that of the unit's own language.
std::set<Family> families_of(Language language, const Reach& reach);

} // namespace gpucompat
