#pragma once

#include "base/cache/fingerprints.h"
#include "judge/analysis/judge.h"
#include "judge/behaviour/check.h"
#include "judge/scan/passes.h"
#include "machine/store/substitutes.h"

namespace gpucompat {

struct Checked {
    Report report;
    Inputs dependencies;
    /// With inferred flags: the unit as the parse showed that it has to be compiled, if that is another way. The
    /// report is then unfinished.
    std::optional<Unit> amended;
    /// With inferred flags: each set of macros that hides code which is not alike on all the targets.
    std::set<std::vector<std::string>> untried_switches;
};

/// Judges one unit on releases of one family. Releases that its code cannot tell apart share a parse, unless
/// `caching` is off. It parses, so call it in a worker. Throws `Error`.
Checked check_unit(const Workspace& workspace, const ReleaseSet& releases, const BehaviourRules& behaviour,
                   Caching caching);

/// `check_unit` in each configuration that counts. With inferred flags those are the one that the project's #error
/// lines demand, and then one for each switch that hides code which is not alike on all the targets. An error that
/// takes such a switch is a warning.
Checked check_configurations(Workspace workspace, const ReleaseSet& releases, const BehaviourRules& behaviour,
                             Caching caching);

/// If the parse read one of the substitute's headers, returns the assumption to report. The judgement then loses the
/// findings that the release's own version might not give, and is unchecked wherever the two may differ.
std::optional<Assumption> allow_for_substitute(const Substitute& substitute, const Context& context,
                                               Judgement& judgement);

} // namespace gpucompat
