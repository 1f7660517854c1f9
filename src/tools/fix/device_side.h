#pragma once

#include "tools/fix/proposal.h"

namespace gpucompat::fix {

/// Why `proposal` cannot stand at the site: it calls a host function of its own from code that is compiled for the
/// device too. Empty if it can.
std::string check_side(const BrokenUse& site, const Proposal& proposal);

} // namespace gpucompat::fix
