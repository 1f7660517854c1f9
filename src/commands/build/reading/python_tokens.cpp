#include "base/syntax/text.h"
#include "commands/build/reading/python.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

/// From the opening quote on. Leaves `i` after the closing one. An escape is not known.
Text string_content(TextView text, const std::string& spelled, std::size_t& i) {
    const std::string triple(3, spelled[i]);
    const std::string quote = spelled.compare(i, 3, triple) == 0 ? triple : triple.substr(2);
    Text content;
    for (i += quote.size(); i < text.size() && spelled.compare(i, quote.size(), quote) != 0; ++i) {
        content += spelled[i] == '\\' ? unknown(text[i++].origin) : Text{text[i]};
    }
    i = std::min(i + quote.size(), text.size());
    return content;
}

} // namespace

std::vector<std::vector<PythonToken>> python_lines(TextView text) {
    const std::string spelled = plain(text);
    std::vector<std::vector<PythonToken>> lines(1);
    int depth = 0;
    for (std::size_t i = 0, end = 0; i < text.size(); i = end) {
        const char c = spelled[i];
        end = c == '#' ? spelled.find('\n', i) : c == '\\' ? i + 2 : end_of_name(spelled, i);
        if (contains("#\\ \t\n", {&c, 1})) {
            lines.resize(lines.size() + (c == '\n' && depth <= 0 && !lines.back().empty() ? 1 : 0));
            end = std::max(end, i + 1);
            continue;
        }
        PythonToken token = {.at = text[i].origin,
                             .indent = lines.back().empty() ? i - (spelled.rfind('\n', i) + 1) : 0};
        if ((spelled[end] == '"' || spelled[end] == '\'') && end - i < 3 &&
            spelled.find_first_not_of("rbfuRBFU", i) == end) {
            token.kind = contains(lowercase(spelled.substr(i, end - i)), "f") ? PythonToken::Kind::format_string
                                                                              : PythonToken::Kind::string;
            token.text = string_content(text, spelled, end);
        } else {
            const bool is_pair =
                (spelled[i + 1] == '=' && contains("=!<>+-*/|:", {&c, 1})) || (spelled[i + 1] == c && c == '*');
            end = end > i ? end : i + (is_pair ? 2 : 1);
            depth += contains("([{", {&c, 1}) ? 1 : contains(")]}", {&c, 1}) ? -1 : 0;
            token.text = copied(text.subspan(i, end - i));
            token.spelling = plain(token.text);
        }
        token.end = text[end - 1].origin;
        lines.back().push_back(std::move(token));
    }
    lines.resize(lines.size() - (lines.back().empty() ? 1 : 0));
    return lines;
}

} // namespace gpucompat::reading
