#pragma once

#include "commands/build/running/stand_in.h"
#include "commands/project/recorded_commands.h"

namespace gpucompat {

/// A value in a command of the build's that the release does not take.
struct RefusedUse {
    Refusal refusal;
    std::filesystem::path source; ///< One that the command was for. Empty if it is none of the project's.
    std::vector<std::string>
        beside; ///< All that the command has of this kind, which helps to find where it is written.
};

/// What one run of a build showed. Paths are as if it had run in the project's root.
struct Recording {
    RecordedCommands compiled;
    std::vector<RefusedUse> refused;     ///< In the commands that make the project.
    std::vector<RefusedUse> last_denied; ///< In the last check that failed, if they were why.
    /// Each library that a link names and that neither the project nor this machine supplies, with one of its sources.
    std::map<std::string, std::filesystem::path> libraries;
    std::vector<FlagValue> link_values; ///< Those of nvcc's or hipcc's runs that compile nothing.
    std::set<std::string> gaps;         ///< Why the commands may not be all, or the true ones.

    bool uses_toolkit = false; ///< A step named one of its compilers, folders or libraries.
    bool is_blind = false;     ///< It read nothing that could tell the release.

    int status = 0;
    bool timed_out = false;
    std::string log; ///< Its end.

    std::vector<std::filesystem::path> scripts; ///< The build files that it read.

    bool has_passed() const { return status == 0 && !timed_out; }
};

} // namespace gpucompat
