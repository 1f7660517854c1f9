#pragma once

#include "commands/build/running/sandbox.h"

#include <chrono>
#include <functional>
#include <optional>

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
    Environment environment;
    std::filesystem::path directory;
    Purpose purpose = Purpose::quiet_question;
};

/// The script that takes the place of tool number `tool`. It tells the session whose channel is that folder, and does
/// as it is answered.
std::string calling_script(const std::filesystem::path& channel, std::size_t tool);

struct SessionRequest {
    std::string command;
    std::filesystem::path directory;
    Environment environment;
    std::filesystem::path channel; ///< It is made anew.
    std::chrono::steady_clock::time_point deadline;
    /// Gives the shell commands that the caller is to run in place of the tool.
    std::function<std::string(std::size_t tool, const Caller&)> answer;
};

struct SessionResult {
    int status = 0;
    bool timed_out = false;
    std::string log; ///< The end of both output streams.
};

/// Runs a shell command with no input, and answers its calls one at a time. No process of its session outlives the
/// call. Throws `Error` and `Interrupted`.
SessionResult run_session(const Sandbox& sandbox, const SessionRequest& request);

/// The same for a program that makes no calls.
SessionResult run_confined(const Sandbox& sandbox, const std::vector<std::string>& words,
                           const std::filesystem::path& directory, const Environment& environment,
                           std::chrono::steady_clock::time_point deadline);

} // namespace gpucompat
