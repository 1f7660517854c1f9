#pragma once

#include "commands/compdb/build_command.h"
#include "tools/fix/proposal.h"

namespace gpucompat::fix {

/// An architecture, standard, option or library in a build file that some releases refuse.
struct RefusedValue {
    ValueKind kind = ValueKind::option;
    std::string name;
    Lines bytes;             ///< Where it is written.
    ReleaseSet accepted;     ///< The releases on which it can stay.
    std::string needed = {}; ///< For a standard that is too old: the number of the one that the others need.
};

/// A piece of a build file as one release needs it.
struct Mended {
    std::string text;
    std::vector<std::string> losses; ///< What that release no longer gets: "Pascal GPUs (sm_61)".
    std::set<std::string> kept;      ///< The names of the values that stay.
    std::string oldest;              ///< What takes the place of the architectures that are too old: "sm_75".
};

/// `piece` with each of `values` that `release` refuses dropped, or replaced with the nearest that it takes. Nothing if
/// one can be neither.
std::optional<Mended> mend_values(const SourceFile& file, Lines piece, const std::vector<RefusedValue>& values,
                                  Release release, const Catalog& catalog, const Rewrite& rewrite);

} // namespace gpucompat::fix
