#pragma once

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

} // namespace gpucompat::fix
