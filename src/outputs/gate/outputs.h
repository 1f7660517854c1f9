#pragma once

#include "outputs/report/formats.h"

namespace gpucompat {

struct Output {
    Format format = Format::text;
    std::filesystem::path file;
};

/// Reads each "FORMAT=FILE". Throws `Error` on an unknown format, a file named twice, or one that has no folder.
std::vector<Output> parse_outputs(const std::vector<std::string>& words);

/// Throws `Error` unless `file` is a place where a file could be written.
void check_destination(const std::filesystem::path& file);

/// Replaces a file, or a link without following it. A device or pipe such as /dev/stdout is written to. Throws `Error`.
void write_output(const std::filesystem::path& file, std::string_view content);

} // namespace gpucompat
