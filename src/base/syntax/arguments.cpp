#include "base/syntax/arguments.h"
#include "base/syntax/text.h"
#include <algorithm>

namespace gpucompat {
namespace {

/// The last token of the group that starts at `token`: a bracket's partner, or the token itself.
std::size_t end_of_group(const SourceFile& file, std::size_t token) {
    if (is_one_of(file.spelling(token), {"(", "[", "{"})) {
        return file.matching_bracket(token);
    }
    // `a < b, c > d` is two arguments, and `f<b, c>(d)` is one.
    const std::size_t angle = is_identifier(file, token - 1) ? closing_angle(file, token) : no_index;
    return angle != no_index && is_one_of(file.spelling(angle + 1), {"(", "{", "::"}) ? angle : token;
}

} // namespace

bool is_identifier(const SourceFile& file, std::size_t token) {
    return token < file.tokens().size() && file.tokens()[token].kind == TokenKind::identifier &&
           !is_one_of(file.spelling(token),
                      {"return", "if", "else", "while", "for", "switch", "do", "case", "sizeof", "throw"});
}

std::size_t closing_angle(const SourceFile& file, std::size_t open) {
    if (file.spelling(open) != "<") {
        return no_index;
    }
    int depth = 0;
    for (std::size_t i = open; i < file.tokens().size(); ++i) {
        const std::string_view token = file.spelling(i);
        depth += token == "<" ? 1 : token == ">" ? -1 : token == ">>" ? -2 : 0;
        if (depth <= 0) {
            return i;
        }
        if (is_one_of(token, {"(", "["})) {
            i = file.matching_bracket(i);
        }
        if (i == no_index || is_one_of(token, {")", "]", "{", "}", ";", "||", "?"})) {
            break;
        }
    }
    return no_index;
}

std::optional<std::vector<TokenRange>> split_at_commas(const SourceFile& file, TokenRange list) {
    std::vector<TokenRange> pieces;
    std::size_t first = list.first;
    for (std::size_t i = first; i < list.end; ++i) {
        if (file.spelling(i) == ",") {
            pieces.push_back({first, i});
            first = i + 1;
        } else if (i = end_of_group(file, i); i >= list.end) {
            return std::nullopt;
        }
    }
    if (list.first < list.end) {
        pieces.push_back({first, list.end});
    }
    return pieces;
}

std::optional<std::vector<TokenRange>> arguments_of(const SourceFile& file, std::size_t callee) {
    const std::size_t close = file.spelling(callee + 1) == "(" ? file.matching_bracket(callee + 1) : no_index;
    if (close == no_index) {
        return std::nullopt;
    }
    for (std::size_t i = callee; i < close; ++i) {
        if (file.tokens()[i].directive != file.tokens()[callee].directive ||
            is_one_of(file.spelling(i), {"__VA_ARGS__", "..."})) {
            return std::nullopt;
        }
    }
    std::optional<std::vector<TokenRange>> arguments = split_at_commas(file, {callee + 2, close});
    const auto is_empty = [](TokenRange argument) { return argument.first == argument.end; };
    return arguments && std::ranges::none_of(*arguments, is_empty) ? std::move(arguments) : std::nullopt;
}

std::optional<std::size_t> argument_count(const SourceFile& file, std::size_t callee) {
    const std::optional<std::vector<TokenRange>> arguments = arguments_of(file, callee);
    return arguments ? std::optional(arguments->size()) : std::nullopt;
}

} // namespace gpucompat
