#pragma once

#include "gpucompat/scan.h"

namespace gpucompat {

/// A command that may build the GPU code.
struct FoundCommand {
    std::string text;           ///< For a shell in the folder of `file`.
    std::filesystem::path file; ///< The build file at which it starts.
    /// The build has a switch that is plainly for the platform, and this command does not give it.
    bool leaves_switch_off = false;
    bool is_last_resort = false; ///< It would make any code look like the platform's.
};

/// The project's build files, and the commands that their names and their switches suggest. It evaluates nothing: only
/// running a command tells whether it is right. rules/stand-in/build-systems.json has the conventions.
class FoundBuilds {
public:
    /// Uses `jobs`.
    FoundBuilds(const ScanOptions& options, const std::filesystem::path& root);

    /// Where a build may start, parents first.
    std::set<std::filesystem::path> folders(Family platform) const;

    /// The likeliest first.
    std::vector<FoundCommand> commands_in(const std::filesystem::path& folder, Family platform) const;

private:
    std::filesystem::path root_;
    unsigned jobs_;
    std::set<std::string> files_;
};

} // namespace gpucompat
