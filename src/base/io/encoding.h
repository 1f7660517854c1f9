#pragma once

#include <string_view>

namespace gpucompat {

/// The length of the UTF-8 byte-order mark with which the text starts, or 0.
std::size_t mark_length(std::string_view text);

/// The text without that mark. Throws an `Error` about `name` if it is UTF-16 or binary, or its lines end with CR
/// alone.
std::string_view checked_text(std::string_view text, std::string_view name);

} // namespace gpucompat
