#pragma once

#include "tools/fix/assembly.h"

namespace gpucompat::fix {

/// What scanning an assembly showed.
struct Verification {
    /// Why a task's proposal is no good. The key is null for an error that cannot be laid to one task.
    std::map<const Task*, std::string> faults;
    std::set<std::string> rescanned; ///< The files that the scan reached.
    std::set<Place> surviving;       ///< Where earlier errors remain, in the text before the edits.
    /// The errors that are worth another round, in the text after the edits: unmasked ones and deferred ones.
    std::vector<Finding> fresh;
    std::vector<Target> checked; ///< Without the targets on which something went unchecked.
};

/// Scans edits in memory, on the targets and on the releases that must keep building.
class Verifier {
public:
    /// `options.overlay` holds the text that the edits start from.
    Verifier(const Goal& goal, ScanOptions options, std::filesystem::path root);

    /// Scans only what is, or includes, one of `paths`; but all if a build file is edited.
    Verification judge(const Assembly& assembly, const std::set<std::filesystem::path>& paths);

private:
    const Goal& goal_;
    ScanOptions options_;
    std::filesystem::path root_;
    std::map<std::pair<std::string, std::optional<std::set<std::filesystem::path>>>, Report> baselines_;
};

} // namespace gpucompat::fix
