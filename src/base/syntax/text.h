#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

std::string_view trimmed(std::string_view text);

/// The pieces between separators, trimmed, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

bool contains(std::string_view text, std::string_view part);

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> spellings);

/// "1 file", "2 files"
std::string counted(std::size_t count, std::string_view noun);

std::string replaced(std::string text, std::string_view from, std::string_view to);

std::string lowercase(std::string_view text);

/// Where the run of letters, digits and underscores that starts at `start` ends.
std::size_t end_of_name(std::string_view text, std::size_t start);

/// "clockRate" for "cudaDeviceProp::clockRate".
std::string_view unqualified(std::string_view name);

/// The fewest insertions, deletions and substitutions that turn one into the other.
std::size_t edit_distance(std::string_view a, std::string_view b);

} // namespace gpucompat
