#pragma once

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "skip.h"
#include "tools/probe/platform.h"
#include <filesystem>
#include <map>
#include <string>

namespace gpucompat::probe::test {

std::filesystem::path source_directory();
std::filesystem::path stand_in_library();

using gpucompat::test::have;
using gpucompat::test::sdk;

using gpucompat::read_file;

/// A temporary folder, with a space in its name.
class Folder {
public:
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    std::filesystem::path write(const std::string& name, const std::string& content) const;
    std::filesystem::path link(const std::string& name, const std::filesystem::path& target) const;

    std::filesystem::path path;
};

/// Runs the built program, with `environment` added to that of the tests.
struct CommandResult {
    int status = 0;
    std::string output; ///< Standard output, and then standard error.
};

inline CommandResult run_command(const Words& words) {
    const ProcessResult result = run_process(words);
    return {result.status, result.out + result.err};
}

CommandResult run_program(const Words& environment, const Words& arguments);

/// A run with JSON output, and its outcomes on the first device.
struct Run {
    Run(const Words& environment, Words arguments);

    struct Row {
        std::string status;
        std::string message;
        std::string error;
        std::string advice;
    };

    /// The ids that have `wanted` as their status, sorted.
    Words with(const std::string& wanted) const;

    /// The value at a JSON pointer, as JSON text.
    std::string at(const std::string& pointer) const;

    int status = 0;
    std::string output;
    std::map<std::string, Row> probes;
};

} // namespace gpucompat::probe::test
