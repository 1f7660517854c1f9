#pragma once

#include "judge/scan/check.h"

namespace gpucompat {

/// `check_unit` in each configuration that counts. With inferred flags those are the one that the project's #error
/// lines demand, and then one for each switch that hides code which is not alike on all the targets. An error that
/// takes such a switch is a warning.
Checked check_configurations(Workspace workspace, const ReleaseSet& releases, const BehaviourRules& behaviour,
                             Caching caching);

/// Takes the units that need no parse out of `units`: the bystanders in whose files nothing differs among the targets.
void drop_idle_bystanders(std::vector<const Unit*>& units, const Targets& targets, const Rules& rules,
                          const Overlay& overlay);

} // namespace gpucompat
