#include "build/reading/script_tokens.h"

#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

/// From the opening quote on. Leaves `i` after the closing one.
Text string_content(TextView text, const std::string& spelled, std::size_t& i) {
    const std::string triple(3, spelled[i]);
    const std::string quote = spelled.compare(i, 3, triple) == 0 ? triple : triple.substr(2);
    Text content;
    for (i += quote.size(); i < text.size() && spelled.compare(i, quote.size(), quote) != 0; ++i) {
        if (spelled[i] == '\n' && quote.size() == 1) {
            return content;
        }
        const bool is_escape = spelled[i] == '\\' && i + 1 < text.size();
        Letter letter = text[is_escape ? ++i : i];
        letter.c = is_escape && contains("nt\n", {&letter.c, 1}) ? ' ' : letter.c;
        content.push_back(letter);
    }
    i = std::min(i + quote.size(), text.size());
    return content;
}

} // namespace

std::vector<ScriptToken> script_tokens(TextView text) {
    using enum ScriptToken::Kind;
    const std::string spelled = plain(text);
    std::vector<ScriptToken> tokens;
    std::size_t indent = 0;
    int depth = 0;
    for (std::size_t i = 0; i < text.size();) {
        const char c = spelled[i];
        const bool starts_line = tokens.empty() || tokens.back().kind == line_end;
        if (c == '#' || c == '\\') {
            i = std::min(spelled.find('\n', i), text.size()) + (c == '\\' ? 1 : 0);
        } else if (c == ' ' || c == '\t' || c == '\n') {
            if (c == '\n' && depth == 0 && !starts_line) {
                tokens.push_back({.at = text[i].origin});
            }
            indent = c == '\n' && depth == 0 ? 0 : starts_line ? indent + (c == '\t' ? 8 : 1) : indent;
            ++i;
        } else {
            ScriptToken token = {.kind = c >= '0' && c <= '9' ? number : name, .at = text[i].origin, .indent = indent};
            std::size_t end = end_of_name(spelled, i);
            while (token.kind == number && end < text.size() && spelled[end] == '.') {
                end = end_of_name(spelled, end + 1);
            }
            const std::string prefix = lowercase(std::string_view(spelled).substr(i, end - i));
            if ((spelled[end] == '"' || spelled[end] == '\'') && prefix.size() < 3 &&
                prefix.find_first_not_of("rbfu") == std::string::npos) {
                token.kind = contains(prefix, "f") ? format_string : string;
                token.text = string_content(text, spelled, end);
            } else {
                if (end == i) {
                    token.kind = sign;
                    const bool is_pair = (spelled[i + 1] == '=' && contains("=!<>+-*/|:", {&c, 1})) ||
                                         (spelled[i + 1] == c && contains("*/", {&c, 1}));
                    end += is_pair ? 2 : 1;
                    depth = std::max(0, depth + (contains("([{", {&c, 1}) ? 1 : contains(")]}", {&c, 1}) ? -1 : 0));
                }
                token.text = copied(text.subspan(i, end - i));
                token.spelling = spelled.substr(i, end - i);
            }
            tokens.push_back(std::move(token));
            i = end;
        }
    }
    tokens.emplace_back();
    return tokens;
}

} // namespace gpucompat::reading
