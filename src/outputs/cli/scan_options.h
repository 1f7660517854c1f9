#pragma once

#include "outputs/cli/commands.h"
#include "outputs/gate/gate.h"

namespace gpucompat::cli {

/// How files are compiled: -p, --sdk, --rules, -j and --no-cache.
void add_toolkit_options(CLI::App& command, ScanRequest& arguments);

/// Those, and what to scan: the paths, --target, --exclude, --changed-since and --affected.
void add_scan_options(CLI::App& command, ScanRequest& arguments);

/// With the flags after `--` and the project's settings applied. Throws `Error`.
ScanOptions scan_options_from(ScanRequest arguments, const Invocation& invocation);

/// --format and --output.
void add_output_options(CLI::App& command, std::string& format, std::vector<std::string>& outputs,
                        std::span<const std::string_view> formats);

int exit_status_of(Verdict verdict);

} // namespace gpucompat::cli
