#pragma once

#include "guards/behaviour.h"
#include "scan/passes.h"

namespace gpucompat {

/// What a result was derived from.
struct Inputs {
    std::set<std::string> files;
    std::set<std::string> directories; ///< Where an #include may look.
    std::set<std::string> spellings;   ///< What was looked for there.
};

struct Checked {
    Report report;
    Inputs dependencies;
};

/// Judges one unit on releases of one family. Releases that its code cannot tell apart share a parse, unless
/// `caching` is off. It parses, so call it in a worker. Throws `Error`.
Checked check_unit(const Workspace& workspace, const ReleaseSet& releases, const BehaviourRules& behaviour,
                   Caching caching);

} // namespace gpucompat
