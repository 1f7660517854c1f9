#pragma once

#include "commands/build/running/recording.h"

namespace gpucompat {

struct WrittenValue {
    std::filesystem::path file;
    unsigned line = 1;
    unsigned column = 1;
    unsigned length = 0;
    std::string source_line;
};

/// Where one of the `scripts`, by path and text, most likely writes a value that a build was seen to pass. Of several
/// lists that hold an architecture it takes the one most like the command's. Comments do not count.
std::optional<WrittenValue> find_written_value(const RefusedUse& use, const Overlay& scripts);

/// The line of a Makefile that most likely links `program` with the C compiler.
std::optional<WrittenValue> find_link_recipe(const std::filesystem::path& program, const Overlay& scripts);

} // namespace gpucompat
