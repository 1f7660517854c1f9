#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <sys/types.h>

namespace gpucompat {

/// Why a build calls a compiler.
enum class Purpose {
    step,           ///< A rule of Make's or Ninja's, which ends the build if it fails.
    script,         ///< A program such as setup.py, which shows the errors.
    open_question,  ///< The errors are shown, but a shell may go on after them.
    quiet_question, ///< The caller keeps the output to itself, as configure scripts, Meson and $(shell) do.
    configuration,  ///< CMake is configuring.
};

/// A process that waits for an answer.
struct Caller {
    std::vector<std::string> arguments;
    std::map<std::string, std::string> environment;
    std::filesystem::path directory;
    Purpose purpose = Purpose::quiet_question;
};

/// Reads a running shell script's state from /proc. `top` is the process in which the build began.
Caller inspect_caller(pid_t script, pid_t top);

} // namespace gpucompat
