#pragma once

#include "commands/build/running/found_builds.h"
#include "commands/build/running/recording.h"

namespace gpucompat {

/// One of a project's builds, and what it did on each target.
struct RecordedBuild {
    /// How much of the GPU code the runs show.
    enum class Reach { whole, part, nothing };

    std::string command;        ///< Empty if none was found.
    std::filesystem::path file; ///< The build file at which it starts, if it was found and not given.
    Reach reach = RecordedBuild::Reach::whole;
    std::set<std::filesystem::path> sources; ///< The GPU sources that it was expected to compile.
    std::map<Release, Recording> recordings;
};

struct BuildSearch {
    std::filesystem::path root;
    std::filesystem::path start;                       ///< The folder in which commands start.
    std::vector<std::filesystem::path> scanned;        ///< Only what a build compiles under these counts.
    std::map<std::filesystem::path, Language> sources; ///< Those that seem to be for the platform.
    std::vector<Release> targets;                      ///< Of one platform, those likeliest to build first.
    std::function<const Recording&(const std::string& command, Release target)> record;
};

/// Tries the commands that were found, in the outermost folders first, until each source's build compiles GPU code.
/// There is at least one result. Its recordings are left to the caller.
std::vector<RecordedBuild> choose_builds(const FoundBuilds& found, const BuildSearch& search);

} // namespace gpucompat
