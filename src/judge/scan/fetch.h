#pragma once

#include "commands/project/project.h"
#include "knowledge/rules/history.h"
#include "machine/store/store.h"

#include <map>
#include <vector>

namespace gpucompat {

/// Real headers from the store, for what prediction cannot stand in for.
struct FetchedHeaders {
    std::vector<Toolkit> toolkits;
    std::map<Release, std::vector<std::filesystem::path>> libraries; ///< Include folders, each of a single library.
    std::map<Release, std::vector<Substitute>> substitutes;          ///< Among all that a target has from the store.
    ReleaseSet not_fetched;                                          ///< The targets for which there is more to be had.
};

/// What the project needs on these targets beyond the toolkits `at_hand`. It downloads what the options allow. A
/// download that fails is told to `on_notice`, and left out.
FetchedHeaders fetch_headers(const ScanOptions& options, const Project& project, const ReleaseSet& targets,
                             const std::vector<Toolkit>& at_hand, const History& history);

} // namespace gpucompat
