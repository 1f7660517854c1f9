#pragma once

#include "tools/fix/proposal.h"

namespace gpucompat::fix {

/// The edit to the build files that mends `finding`, in their own idiom: of a value that a release refuses, of a
/// standard that is too old for a header, or of the options. The releases that built before get what they had.
std::optional<Proposal> rewrite_build(ProjectCode& code, const Finding& finding, const Goal& goal,
                                      const Rewrite& rewrite, Manner manner);

} // namespace gpucompat::fix
