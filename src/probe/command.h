#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat::probe {

using Words = std::vector<std::string>;

struct CommandResult {
    int status = 0;     ///< The exit status, or 128 plus the signal.
    std::string output; ///< Standard output and standard error together.
};

/// Runs a program, without a shell and without a time limit: call it in a worker. Throws if it cannot start.
CommandResult run_command(const Words& words);

/// The executable that `name` means, searched on PATH unless it has a slash. Empty if there is none.
std::filesystem::path find_program(const std::string& name);

/// Splits a command line as a POSIX shell would, without any expansion.
Words split_command(std::string_view line);

std::string join(const Words& words, std::string_view separator);

} // namespace gpucompat::probe
