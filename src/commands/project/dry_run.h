#pragma once

#include "commands/project/include_graph.h"

#include <set>
#include <vector>

namespace gpucompat {

/// What the preprocessor would come to in a unit, judged from the project's directives alone. A macro of the system's
/// or of another library counts as undefined, so this is a guess.
struct DryRun {
    struct Include {
        const ReachedFile* from = nullptr;
        const ResolvedInclude* target = nullptr;
    };
    /// A branch that was passed over, or that made the preprocessor pass over the next.
    struct Skipped {
        const ReachedFile* file = nullptr;
        std::size_t branch = 0;
    };

    std::vector<Include> includes; ///< In order.
    std::vector<Skipped> skipped;
    std::set<Family> gpu_code; ///< The platforms whose kernels or calls it came to.
};

/// Takes the macros from the unit's language and arguments.
DryRun dry_run(const Unit& unit, const Reach& reach);

} // namespace gpucompat
