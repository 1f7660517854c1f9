#pragma once

#include "syntax/source_file.h"

#include <optional>

namespace gpucompat {

/// Token indexes, from `first` up to `end`.
struct TokenSpan {
    std::size_t first = 0;
    std::size_t end = 0;

    bool holds(std::size_t index) const { return first <= index && index < end; }
};

/// The statement or declaration around a token, as far as semicolons, braces and directives tell.
TokenSpan statement_around(const SourceFile& file, std::size_t index);

/// The tokens that name the calls whose parentheses hold the token, innermost first.
std::vector<std::size_t> enclosing_callees(const SourceFile& file, std::size_t index);

/// The number of arguments, if the token is followed by a list of them.
std::optional<std::size_t> argument_count(const SourceFile& file, std::size_t callee);

/// "a::b::c" for the token `c`.
std::string qualified_at(const SourceFile& file, std::size_t index);

} // namespace gpucompat
