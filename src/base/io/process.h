#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpucompat {

struct ProcessResult {
    int status = 0; ///< The exit status, 128 plus the signal that ended it, or 127 if it could not be started.
    bool timed_out = false;
    std::string out;
    std::string err;
};

/// Runs a program, found as the shell would find it, with no shell and no input, in `directory` if one is given.
ProcessResult run_process(const std::vector<std::string>& arguments, const std::filesystem::path& directory = {},
                          std::chrono::seconds limit = std::chrono::minutes(10));

/// The executable that `name` means: the one on PATH, unless it has a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// `text` as one word for a shell, quoted only where it has to be.
std::string shell_word(const std::string& text);

} // namespace gpucompat
