#pragma once

#include "gpucompat/fix.h"
#include "outputs/report/outcome.h"

namespace gpucompat {

/// The fixes of `plan`, which was made for `report`, in the form that the formats show.
Patches patches_of(const FixPlan& plan, const Report& report);

} // namespace gpucompat
