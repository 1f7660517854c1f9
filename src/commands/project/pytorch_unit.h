#pragma once

#include "commands/compdb/unit.h"
#include "machine/sdk/toolkit.h"

namespace gpucompat {

/// The PyTorch whose headers the unit's own command searches.
std::optional<Toolkit> pytorch_named_by(const Unit& unit);

/// The unit with the folders and the flags that its build would get from that release of PyTorch, in place of any
/// other's. `headers` is null if they are not at hand.
Unit with_pytorch(Unit unit, Release release, const Toolkit* headers);

} // namespace gpucompat
