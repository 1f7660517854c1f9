#include "base/io/encoding.h"

#include "gpucompat/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {

std::size_t mark_length(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    return text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

std::string_view checked_text(std::string_view text, std::string_view name) {
    constexpr std::size_t sample = 4096;
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw Error(fmt::format("{} is UTF-16; save it as UTF-8", name));
    }
    if (text.substr(0, sample).find('\0') != std::string_view::npos) {
        throw Error(fmt::format("{} is a binary file, not text", name));
    }
    // Compilers take a lone CR for a line end; the lexer, make and patch(1) do not. Some tools double the CR of CRLF.
    if (std::ranges::count(text, '\r') > 2 * std::ranges::count(text, '\n')) {
        throw Error(fmt::format("{} ends its lines with CR alone; save it with LF or CRLF", name));
    }
    return text.substr(mark_length(text));
}

} // namespace gpucompat
