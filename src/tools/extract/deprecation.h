#pragma once

#include "tools/extract/outline.h"

namespace gpucompat {

/// A parse leaves in `Entry::silenced_by` the macros that spell a deprecated declaration's attributes. This puts in
/// their place the `switches`, given as patterns, that their definitions depend on.
void resolve_deprecation_switches(Outlines& outlines, const std::vector<std::string>& switches);

} // namespace gpucompat
