#include "base/model/printable.h"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <functional>

namespace gpucompat {
namespace {

constexpr std::size_t excerpt_reach = 120;

/// Reports are UTF-8 whatever the user's locale, so the C library is asked about characters under this one.
class Utf8Locale {
public:
    Utf8Locale() {
        static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        previous_ = ::uselocale(utf8);
    }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { ::uselocale(previous_); }

private:
    locale_t previous_;
};

struct Printed {
    std::string text;
    std::size_t width = 0;
};

bool changes_direction(wchar_t c) {
    return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

Printed print(std::string_view text) {
    const Utf8Locale locale;
    Printed printed;
    while (!text.empty()) {
        wchar_t c = 0;
        std::mbstate_t state = {};
        std::size_t size = std::mbrtowc(&c, text.data(), text.size(), &state);
        if (size <= text.size() && std::iswprint(static_cast<wint_t>(c)) != 0 && !changes_direction(c)) {
            printed.text += text.substr(0, size);
            printed.width += static_cast<std::size_t>(std::max(::wcwidth(c), 0));
        } else {
            const std::string shown =
                c == L'\t' ? "    " : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
            printed.text += shown;
            printed.width += shown.size();
            size = 1;
        }
        text.remove_prefix(size);
    }
    return printed;
}

bool starts_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

std::size_t boundary_from(std::string_view text, std::size_t offset) {
    const std::string_view rest = text.substr(std::min(offset, text.size()));
    return text.size() - static_cast<std::size_t>(rest.end() - std::ranges::find_if(rest, starts_character));
}

} // namespace

std::string printable(std::string_view text) {
    return print(text).text;
}

std::string printable_lines(std::string_view text) {
    std::string lines;
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        lines += printable(text.substr(0, end)) + '\n';
        text.remove_prefix(end + 1);
    }
    return lines + printable(text);
}

std::string markup(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (std::string_view("&<>\"'\n").find(c) == std::string_view::npos) {
            escaped += c;
        } else {
            escaped += fmt::format("&#{};", int{c});
        }
    }
    return printable(escaped);
}

std::size_t printed_width(std::string_view text) {
    return print(text).width;
}

Excerpt excerpt_of(const Finding& finding) {
    const std::string_view line = finding.source_line;
    const std::size_t start = std::min<std::size_t>(std::max(finding.place.column, 1U) - 1, line.size());
    const std::size_t end = boundary_from(line, start + std::min<std::size_t>(finding.length, excerpt_reach));
    const std::size_t first = start > excerpt_reach ? std::min(start, boundary_from(line, start - excerpt_reach)) : 0;
    const std::size_t last = boundary_from(line, end + excerpt_reach);
    return {(first > 0 ? "..." : "") + printable(line.substr(first, start - first)),
            printable(line.substr(start, end - start)),
            printable(line.substr(end, last - end)) + (last < line.size() ? "..." : "")};
}

unsigned code_point_column(std::string_view line, unsigned column) {
    return std::max(column, 1U) - static_cast<unsigned>(std::ranges::count_if(line.substr(0, std::max(column, 1U) - 1),
                                                                              std::not_fn(starts_character)));
}

} // namespace gpucompat
