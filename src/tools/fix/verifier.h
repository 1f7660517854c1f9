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

/// Reads the build before and after the edits, on each release that matters, and says what harm they do or why that is
/// not known. Empty if they do none. What reading does not understand passes only if `options` have the build run.
std::string harm_to_build(const Goal& goal, const Assembly& assembly, const ScanOptions& options,
                          const Overlay& after_edits, const std::filesystem::path& root);

/// Scans edits in memory, on the targets and on the releases that must keep building.
class Verifier {
public:
    /// `options.overlay` holds the text that the edits start from. It adds to `parses`, for progress.
    Verifier(const Goal& goal, ScanOptions options, ProjectCode& code, std::size_t& parses);

    /// Scans only what is, or includes, one of `paths`; but all on the targets if a build file is edited.
    Verification judge(const Assembly& assembly, const std::set<std::filesystem::path>& paths);

private:
    /// For some releases, the paths that affect what is scanned. Without any, all is.
    using Parts = std::map<ReleaseSet, std::optional<std::set<std::filesystem::path>>>;

    Report scan_parts(const Parts& parts, const Overlay& overlay);

    const Goal& goal_;
    ScanOptions options_;
    ProjectCode& code_;
    std::size_t& parses_;
    std::chrono::steady_clock::time_point last_told_ = std::chrono::steady_clock::now();
    std::map<Parts, Report> baselines_;
};

} // namespace gpucompat::fix
