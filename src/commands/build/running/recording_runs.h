#pragma once

#include "base/io/file.h"
#include "commands/build/running/recorder.h"

namespace gpucompat {

/// Runs one project's build against one stand-in after another, in a scratch folder that goes with this object.
class BuildRuns {
public:
    /// Uses `build_time_limit`, `build_confinement`, `overlay` and `on_notice`. `toolkits` are the
    /// roots of real ones, which the build is kept from. Throws `Error` and `Interrupted`.
    BuildRuns(const ScanOptions& options, const std::filesystem::path& root, const Catalog& catalog,
              const std::multimap<Family, std::filesystem::path>& toolkits);

    /// What the command does on `target`. It is not run again if the last run cannot have told the two releases apart.
    /// If it stops at something that the release refuses, it is run again with that allowed, to see the rest.
    Recording record(const std::string& command, Release target, StandInOrder order, const CheckSource& check);

private:
    /// A run that read nothing of its stand-in's.
    struct BlindRun {
        std::string command;
        Release target;
        Family platform = Family::cuda;
        std::set<std::filesystem::path> paths;
        Recording recording;
    };

    Recording run(const std::string& command, Release target, const StandInOrder& order, const CheckSource& check);
    bool can_share(const BlindRun& earlier, const StandIn& stand_in) const;
    void tell(const std::string& line) const;

    const ScanOptions& options_;
    const Catalog& catalog_;
    TemporaryDirectory scratch_;
    ScratchPaths paths_;
    HostTools host_;
    ScratchCopy copy_;
    Placeholders placeholders_;
    std::vector<BlindRun> blind_runs_;
    bool is_used_ = false;
};

/// The folder of the project in whose copy a command starts.
std::filesystem::path starting_folder(const std::filesystem::path& root);

} // namespace gpucompat
