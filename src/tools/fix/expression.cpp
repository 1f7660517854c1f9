#include "tools/fix/expression.h"

#include <algorithm>

namespace gpucompat::fix {

bool is_assignment(std::string_view token) {
    return is_one_of(token, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"});
}

bool looks_like_macro(std::string_view name) {
    return name.size() > 1 &&
           name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos &&
           name.find_first_of("0123456789") != 0;
}

std::size_t begin_of(const SourceFile& file, TokenRange range) {
    return file.tokens()[range.first].offset;
}

std::size_t end_of(const SourceFile& file, TokenRange range) {
    return file.tokens()[range.end - 1].end();
}

std::string squeezed(const SourceFile& file, TokenRange range) {
    std::string text;
    for (std::size_t i = range.first; i < range.end; ++i) {
        text += file.spelling(i);
    }
    return text;
}

std::optional<TokenRange> object_of(const SourceFile& file, std::size_t member) {
    if (!is_one_of(file.spelling(member - 1), {".", "->"})) {
        return std::nullopt;
    }
    // A macro's body starts after its name and its parameters.
    std::size_t floor = 0;
    if (const std::size_t directive = file.tokens()[member].directive; directive != no_index) {
        floor = file.directives()[directive].first_token + 1;
        const bool has_parameters =
            file.spelling(floor) == "(" && file.tokens()[floor - 1].end() == file.tokens()[floor].offset;
        floor = has_parameters ? file.matching_bracket(floor) + 1 : floor;
    }
    std::size_t first = member - 1;
    while (first > floor) {
        const std::string_view here = file.spelling(first);
        const std::string_view before = file.spelling(first - 1);
        const bool wants_operand = is_one_of(here, {".", "->", "[", "::"});
        const bool is_member = is_identifier(file, first) && is_one_of(before, {".", "->", "::"});
        if (is_member || (is_identifier(file, first - 1) && (wants_operand || here == "("))) {
            --first;
        } else if (is_one_of(before, {")", "]"}) && wants_operand && file.matching_bracket(first - 1) != no_index) {
            first = file.matching_bracket(first - 1);
        } else {
            break;
        }
    }
    return is_one_of(file.spelling(first), {".", "->"}) ? std::nullopt : std::optional(TokenRange{first, member - 1});
}

bool is_pure(const SourceFile& file, TokenRange range) {
    for (std::size_t i = range.first; i < range.end; ++i) {
        const bool calls = file.spelling(i) == "(" && i > range.first &&
                           (is_identifier(file, i - 1) || is_one_of(file.spelling(i - 1), {")", "]", ">"}));
        if (calls || is_assignment(file.spelling(i)) || is_one_of(file.spelling(i), {"new", "{"})) {
            return false;
        }
    }
    return true;
}

bool is_operand(const SourceFile& file, TokenRange range) {
    const std::size_t first = range.first + (is_one_of(file.spelling(range.first), {"&", "*"}) ? 1 : 0);
    for (std::size_t i = first; i < range.end; ++i) {
        if (is_one_of(file.spelling(i), {"(", "["})) {
            i = std::min(file.matching_bracket(i), range.end);
        } else if (file.tokens()[i].kind == TokenKind::punctuation && !is_one_of(file.spelling(i), {".", "->", "::"})) {
            return false;
        }
    }
    // In a macro's body any name may stand for a whole expression.
    return file.tokens()[range.first].directive == no_index || file.spelling(range.first) == "(";
}

bool is_null(const SourceFile& file, TokenRange range) {
    if (file.spelling(range.first) == "(") {
        const std::size_t close = file.matching_bracket(range.first);
        return close < range.end && is_null(file, close + 1 == range.end ? TokenRange{range.first + 1, close}
                                                                         : TokenRange{close + 1, range.end});
    }
    const std::string text = squeezed(file, range);
    return is_one_of(text, {"NULL", "nullptr", "{}"}) ||
           (text.starts_with('0') && text.find_first_not_of("0xuUlL") == std::string::npos);
}

} // namespace gpucompat::fix
