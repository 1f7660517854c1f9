#pragma once

#include "gpucompat/report.h"

#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

/// A line as the compiler meant it: no colour codes or control characters, single spaces, every kind of quote as `'`,
/// and the real type in place of `'alias' {aka 'type'}`.
std::string clean_log_line(std::string_view line);

/// Where a compiler starts a message: "a.c:3:9: error:", "a.cu(3): warning #20-D:", "a.cpp(3,9): error C2039:".
struct MessageStart {
    std::size_t begin = 0; ///< The offset of the file's name.
    std::size_t end = 0;   ///< The offset of the message's text.
    Severity severity = Severity::error;
    Place place;
};

/// Those in a cleaned line, in order. There are several if lines were run together.
std::vector<MessageStart> find_message_starts(std::string_view line);

/// Whether a cleaned line is source code that GCC or clang quotes, as in "12 | f(x);".
bool is_quoted_source(std::string_view line);

/// A clause with a full stop, and with a capital unless it starts with a name such as "nvcc" or "cuInit".
std::string as_sentence(std::string clause);

} // namespace gpucompat
