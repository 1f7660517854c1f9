#include "base/syntax/text.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <numeric>
#include <utility>

namespace gpucompat {

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        if (const std::string_view piece = trimmed(text.substr(start, end - start)); !piece.empty()) {
            pieces.push_back(piece);
        }
        start = end + 1;
    }
    return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    return fmt::to_string(fmt::join(pieces, separator));
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> spellings) {
    return std::ranges::find(spellings, token) != spellings.end();
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string lowercase(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return result;
}

std::size_t end_of_name(std::string_view text, std::size_t start) {
    while (start < text.size() && is_name_character(text[start])) {
        ++start;
    }
    return start;
}

std::vector<std::string_view> identifiers_in(std::string_view text) {
    std::vector<std::string_view> names;
    for (auto first = std::ranges::find_if(text, is_name_character); first != text.end();) {
        const auto last = std::find_if_not(first, text.end(), is_name_character);
        if (!is_digit(*first)) {
            names.emplace_back(first, last);
        }
        first = std::find_if(last, text.end(), is_name_character);
    }
    return names;
}

std::string first_error(const std::string& output) {
    const std::vector<std::string_view> lines = split(output, '\n');
    const auto line = std::ranges::find_if(
        lines, [](std::string_view text) { return contains(text, "error") || contains(text, "fatal"); });
    const std::string_view text = line != lines.end() ? *line : lines.empty() ? "it gave no reason" : lines.back();
    constexpr std::size_t longest = 300;
    return text.size() <= longest ? std::string(text) : std::string(text.substr(0, text.rfind(' ', longest))) + " ...";
}

std::string_view unqualified(std::string_view name) {
    const std::size_t colons = name.rfind("::");
    return colons == std::string_view::npos ? name : name.substr(colons + 2);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
            diagonal = std::exchange(row[j], best);
        }
    }
    return row.back();
}

} // namespace gpucompat
