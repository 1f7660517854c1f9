#pragma once

#include "commands/build/running/recording.h"

namespace gpucompat {

/// The last lines that are not blank.
std::string end_of_log(std::string_view log, std::size_t lines);

/// Where a build file stopped the build, and what was said.
struct BuildStop {
    std::filesystem::path file;
    unsigned line = 1;
    std::string message;
    bool blames_release = false; ///< It says itself that the toolkit's version is why.
};

/// Reads that from the log of CMake, Make, Meson or Python. Nothing if the log names no build file of the project's, or
/// tells of something missing, which a stand-in may lack where the real toolkit does not.
std::optional<BuildStop> stop_in_log(const Recording& recording);

/// What a failed build says that this machine lacks: a package, a program, a header, a library or the network.
std::optional<std::string> lack_in_log(const Recording& recording);

/// The lines in which the build tool tells of a part that failed.
std::set<std::string> failures_in_log(const Recording& recording);

} // namespace gpucompat
