#include "commands/build/reading/make_syntax.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {

std::size_t find_outside_brackets(TextView text, std::string_view wanted) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i].c;
        if (depth == 0 && wanted.find(c) != std::string_view::npos) {
            return i;
        }
        depth = std::max(0, depth + (c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0));
    }
    return text.size();
}

TextView after_blanks(TextView text) {
    return {std::ranges::find_if(text, [](const Letter& l) { return l.c != ' ' && l.c != '\t'; }), text.end()};
}

std::vector<Text> logical_lines(TextView text) {
    std::vector<Text> lines(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        Text& line = lines.back();
        if (text[i].c == '\\' && i + 1 < text.size() && text[i + 1].c == '\n') {
            for (++i; i + 1 < text.size() && (text[i + 1].c == ' ' || text[i + 1].c == '\t');) {
                ++i;
            }
            while (line.size() > 1 && line.back().c == ' ') {
                line.pop_back();
            }
            line.push_back({' '});
        } else if (text[i].c == '\n') {
            lines.emplace_back();
        } else {
            line.push_back(text[i]);
        }
    }
    return lines;
}

Text without_make_comment(TextView line) {
    std::size_t end = 0;
    while ((end += find_outside_brackets(line.subspan(end), "#")) < line.size() && end > 0 && line[end - 1].c == '\\') {
        ++end;
    }
    return substituted(line.first(end), literal("\\#"), literal("#"));
}

std::pair<std::string, TextView> first_word_of(TextView line) {
    line = after_blanks(line);
    const auto end =
        std::ranges::find_if(line, [](const Letter& l) { return l.c == ' ' || l.c == '\t' || l.c == '('; });
    return {plain({line.begin(), end}), after_blanks({end, line.end()})};
}

std::optional<MakeAssignment> as_assignment(TextView line) {
    const std::size_t at = find_outside_brackets(line, ":=");
    const std::string rest = plain(line.subspan(at).first(std::min<std::size_t>(line.size() - at, 3)));
    const std::size_t equals = rest.find_first_not_of(':');
    if (equals == std::string::npos || rest[equals] != '=') {
        return std::nullopt;
    }
    const std::size_t start = at > 0 && contains("?+!", {&line[at - 1].c, 1}) && equals == 0 ? at - 1 : at;
    return MakeAssignment{copied(stripped(line.first(start))), plain(line.subspan(start, at + equals + 1 - start)),
                          copied(after_blanks(line.subspan(at + equals + 1)))};
}

} // namespace gpucompat::reading
