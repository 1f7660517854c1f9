#pragma once

#include "tools/fix/proposal.h"

namespace gpucompat::fix {

// Whether the names that a rewrite takes away and brings in mean what its rule meant, in this project.

/// Which other builds compile the site.
Audience audience_of(const BrokenUse& site);

/// Gives `proposal` the caveat that the project's macros and declarations call for, and moves its names out of their
/// way where it can. Returns why the proposal is certainly wrong, or nothing.
std::string check_names(const BrokenUse& site, Proposal& proposal);

/// Renames a wrapper, in its definition and in the proposal's edits.
void rename_wrapper(Proposal& proposal, Preamble& wrapper, const std::string& name);

} // namespace gpucompat::fix
