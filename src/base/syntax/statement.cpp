#include "base/syntax/statement.h"

#include "base/syntax/text.h"

namespace gpucompat {
namespace {

/// Bounds the work on a generated table that is all one statement.
constexpr std::size_t farthest = 400;

bool separates(const SourceFile& file, std::size_t index, std::size_t from) {
    const std::string_view token = file.spelling(index);
    const std::size_t home = file.tokens()[from].directive;
    if (file.tokens()[index].directive != home) {
        return home != no_index;
    }
    return token == ";" || token == "{" || token == "}";
}

} // namespace

TokenRange statement_around(const SourceFile& file, std::size_t index) {
    if (index >= file.tokens().size()) {
        return {index, index};
    }
    TokenRange span{index, index + 1};
    while (span.first > 0 && index - span.first < farthest && !separates(file, span.first - 1, index)) {
        --span.first;
    }
    while (span.end < file.tokens().size() && span.end - index < farthest && !separates(file, span.end - 1, index)) {
        ++span.end;
    }
    // A directive before or after the statement is no part of it.
    const std::size_t home = file.tokens()[index].directive;
    while (file.tokens()[span.first].directive != home) {
        ++span.first;
    }
    while (file.tokens()[span.end - 1].directive != home) {
        --span.end;
    }
    return span;
}

std::size_t enclosing_bracket(const SourceFile& file, std::size_t token) {
    const std::size_t directive = file.tokens()[token].directive;
    // Going back past the first token wraps round, which also ends the loop.
    for (std::size_t i = token - 1; i < file.tokens().size(); --i) {
        if (file.tokens()[i].directive != directive) {
            if (directive != no_index) {
                break;
            }
        } else if (is_one_of(file.spelling(i), {"(", "[", "{"})) {
            return i;
        } else if (is_one_of(file.spelling(i), {")", "]", "}"})) {
            i = file.matching_bracket(i);
            if (i == no_index) {
                break;
            }
        }
    }
    return no_index;
}

std::vector<std::size_t> enclosing_callees(const SourceFile& file, std::size_t index) {
    std::vector<std::size_t> callees;
    int depth = 0;
    for (std::size_t i = index - 1;
         i > 0 && i < file.tokens().size() && index - i < farthest && file.spelling(i) != ";"; --i) {
        depth += file.spelling(i) == ")" ? 1 : file.spelling(i) == "(" ? -1 : 0;
        if (depth < 0) {
            depth = 0;
            callees.push_back(i - 1);
        }
    }
    return callees;
}

std::string live_text(const SourceFile& file, const std::function<bool(std::size_t token)>& is_live) {
    std::string text(file.text().size(), ' ');
    for (std::size_t i = 0; i < file.tokens().size(); ++i) {
        if (const Token& token = file.tokens()[i]; token.directive == no_index && is_live(i)) {
            text.replace(token.offset, token.text.size(), token.text);
        }
    }
    return text;
}

std::string qualified_at(const SourceFile& file, std::size_t index) {
    std::string name(file.spelling(index));
    for (; index >= 2 && file.spelling(index - 1) == "::" && file.tokens()[index - 2].kind == TokenKind::identifier &&
           file.spelling(index - 2) != "return";
         index -= 2) {
        name.insert(0, std::string(file.spelling(index - 2)) + "::");
    }
    return name;
}

} // namespace gpucompat
