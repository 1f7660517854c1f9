#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

std::string_view trimmed(std::string_view text);

/// The pieces between separators, trimmed, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

template <typename Item, typename Like>
void add_once(std::vector<Item>& list, const Like& item) {
    if (std::ranges::count(list, item) == 0) {
        list.emplace_back(item);
    }
}

bool contains(std::string_view text, std::string_view part);

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> spellings);

/// "1 file", "2 files"
std::string counted(std::size_t count, std::string_view noun);

std::string replaced(std::string text, std::string_view from, std::string_view to);

std::string lowercase(std::string_view text);

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool is_name_character(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Nothing unless all of `text` is a decimal number that fits.
template <typename Number = std::size_t>
std::optional<Number> number_in(std::string_view text) {
    Number value = 0;
    const bool fits = std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
    return fits && std::ranges::all_of(text, is_digit) ? std::optional(value) : std::nullopt;
}

/// Where the run of letters, digits and underscores that starts at `start` ends.
std::size_t end_of_name(std::string_view text, std::size_t start);

std::vector<std::string_view> identifiers_in(std::string_view text);

/// The first line of a compiler's output that tells of an error, else the last, cut to a length that fits a message.
std::string first_error(const std::string& output);

/// "clockRate" for "cudaDeviceProp::clockRate".
std::string_view unqualified(std::string_view name);

/// The fewest insertions, deletions and substitutions that turn one into the other.
std::size_t edit_distance(std::string_view a, std::string_view b);

} // namespace gpucompat
