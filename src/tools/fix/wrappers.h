#pragma once

#include "tools/fix/proposal.h"
#include "tools/fix/tasks.h"

namespace gpucompat::fix {

/// Why `proposal` cannot stand at the site: it calls a host function of its own from code that is compiled for the
/// device too. Empty if it can.
std::string check_side(const BrokenUse& site, const Proposal& proposal);

/// Puts first, for each task that needs a wrapper, a proposal that has it in `header` instead of the site's file.
void move_wrappers(std::vector<Task>& tasks, ProjectCode& code, const std::filesystem::path& header);

/// Renames the wrappers whose name another file has too, since a unity build makes one unit of both.
void part_wrappers(std::vector<Task>& tasks, ProjectCode& code);

/// How many files get a wrapper that another file gets too, and that one header could hold.
std::size_t files_with_equal_wrappers(const std::vector<const Task*>& tasks);

// Whether the names that a rewrite takes away and brings in mean what its rule meant, in this project.

/// Which other builds compile the site.
Audience audience_of(const BrokenUse& site);

/// Gives `proposal` the caveat that the project's macros and declarations call for, and moves its names out of their
/// way where it can. Returns why the proposal is certainly wrong, or nothing.
std::string check_names(const BrokenUse& site, Proposal& proposal);

/// Renames a wrapper, in its definition and in the proposal's edits.
void rename_wrapper(Proposal& proposal, Preamble& wrapper, const std::string& name);

} // namespace gpucompat::fix
