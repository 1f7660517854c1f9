#include "base/syntax/pattern.h"

#include "base/syntax/text.h"

#include <algorithm>
#include <array>

#include <regex.h>

namespace gpucompat {

std::optional<std::vector<std::string>> first_match(std::string pattern, Syntax syntax, const std::string& text) {
    constexpr std::size_t longest_pattern = 120;
    constexpr std::size_t longest_text = 2000;
    constexpr std::size_t groups = 10;
    if (syntax == Syntax::perl) {
        pattern = replaced(replaced(replaced(pattern, "[\\d", "[0-9"), "\\d", "[0-9]"), "\\n", "\n");
    }
    // Back references and counted repeats can take any time, and lazy ones are not POSIX's.
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const char next = pattern[i + 1];
        if ((pattern[i] == '\\' && std::isalnum(static_cast<unsigned char>(next)) != 0 && next != 's' && next != 'w') ||
            (pattern[i] == '{' && pattern.find('}', i) - i > 4) || (contains("*+(", {&pattern[i], 1}) && next == '?')) {
            return std::nullopt;
        }
        i += pattern[i] == '\\' && next != '{' ? 1U : 0U;
    }
    regex_t compiled = {};
    if (pattern.size() > longest_pattern || text.size() > longest_text || std::ranges::count(pattern, '{') > 2 ||
        std::ranges::count(pattern, '+') > 8 ||
        ::regcomp(&compiled, pattern.c_str(), syntax == Syntax::basic ? 0 : REG_EXTENDED) != 0) {
        return std::nullopt;
    }
    std::array<regmatch_t, groups> spans = {};
    const bool is_found = ::regexec(&compiled, text.c_str(), spans.size(), spans.data(), 0) == 0;
    ::regfree(&compiled);
    std::vector<std::string> match;
    if (is_found) {
        match.emplace_back(text.begin(), text.begin() + spans[0].rm_so);
        for (const regmatch_t& span : spans) {
            match.emplace_back(text.begin() + std::max(span.rm_so, 0), text.begin() + std::max(span.rm_eo, 0));
        }
        match.emplace_back(text.begin() + spans[0].rm_eo, text.end());
    }
    return match;
}

std::string with_groups(std::string_view replacement, const std::vector<std::string>& match) {
    std::string result;
    for (std::size_t i = 0; i < replacement.size(); ++i) {
        const bool is_escaped = replacement[i] == '\\' && i + 1 < replacement.size();
        const char c = replacement[is_escaped ? ++i : i];
        result += is_escaped && c >= '0' && c <= '9' ? match[static_cast<std::size_t>(c - '0') + 1] : std::string(1, c);
    }
    return result;
}

} // namespace gpucompat
