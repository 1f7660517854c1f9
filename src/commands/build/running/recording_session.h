#pragma once

#include "commands/build/running/recorded_caller.h"
#include "commands/build/running/sandbox.h"

#include <chrono>
#include <functional>
#include <optional>

namespace gpucompat {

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
