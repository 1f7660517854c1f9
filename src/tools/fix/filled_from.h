#pragma once

#include "tools/fix/proposal.h"

namespace gpucompat::fix {

/// The second argument of the call of `function` that filled `object`, whose member the site reads. Nothing unless
/// that call always runs before the read, and neither the argument nor the member can have changed since.
std::optional<TokenRange> filled_from(const BrokenUse& site, TokenRange object, std::string_view function);

} // namespace gpucompat::fix
