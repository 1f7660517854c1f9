#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpucompat {

enum class Syntax { basic, extended, perl };

/// The first match of a regular expression: the text before it, the match, each of nine groups, and the text after.
/// Empty if there is none. Nothing if the pattern uses more than all its dialects agree on, or is too long.
std::optional<std::vector<std::string>> first_match(std::string pattern, Syntax syntax, const std::string& text);

/// `replacement`, with \1 and the like filled in from that.
std::string with_groups(std::string_view replacement, const std::vector<std::string>& match);

} // namespace gpucompat
