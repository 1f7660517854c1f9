#pragma once

#include "gpucompat/report.h"

#include <string>
#include <string_view>

namespace gpucompat {

/// `text` as one line of valid UTF-8 that cannot steer a terminal or reorder what stands around it. A tab becomes
/// spaces; other control characters, and bytes that are not UTF-8, become `\x1b` and the like.
std::string printable(std::string_view text);

/// The same for text of several lines, which stay lines.
std::string printable_lines(std::string_view text);

/// `text` as content or an attribute value in HTML or XML: printable, but with its line breaks kept.
std::string markup(std::string_view text);

/// The columns that `printable(text)` takes on a terminal.
std::size_t printed_width(std::string_view text);

/// A finding's source line in three printable pieces. A very long line is cut down to the part around the mark.
struct Excerpt {
    std::string before;
    std::string marked;
    std::string after;
};

Excerpt excerpt_of(const Finding& finding);

/// The column, in code points from 1, of the byte at `column` of `line`.
unsigned code_point_column(std::string_view line, unsigned column);

} // namespace gpucompat
