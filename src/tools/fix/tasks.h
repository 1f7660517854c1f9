#pragma once

#include "knowledge/rules/migrations.h"
#include "tools/fix/proposal.h"

namespace gpucompat::fix {

/// The errors at one place, and the ways to fix them.
struct Task {
    Place place;
    std::vector<std::size_t> findings; ///< Indices into the report's.
    ReleaseSet failing;                ///< The releases on which the proposals mend it.
    std::vector<Proposal> proposals;   ///< Those not yet ruled out, the best first.
    std::string obstacle;              ///< Why there is none, or why the last was ruled out.
    std::string migration;             ///< The id of the one that the best comes from.
    bool edits_build = false;          ///< The proposals change how sources are compiled.
    bool builds_nowhere = false;       ///< What it replaces is PyTorch's, and fails with every toolkit.

    const Proposal& best() const { return proposals.front(); }
};

/// Whether a migration for that very name has one.
bool has_rewrite(const Finding& finding, const Migrations& migrations);

/// A task for each place that has an error in `code.report`, in the report's order. The proposals point into `code`.
std::vector<Task> find_tasks(ProjectCode& code, const Goal& goal, const Migrations& migrations);

} // namespace gpucompat::fix
