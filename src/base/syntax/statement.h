#pragma once

#include "base/syntax/source_file.h"

#include <functional>

namespace gpucompat {

/// The statement or declaration around a token, as far as semicolons, braces and directives tell.
TokenRange statement_around(const SourceFile& file, std::size_t index);

/// The innermost bracket that is open at `token`, or `no_index`. It stays inside a directive, or passes over them.
std::size_t enclosing_bracket(const SourceFile& file, std::size_t token);

/// The tokens that name the calls whose parentheses hold the token, innermost first.
std::vector<std::size_t> enclosing_callees(const SourceFile& file, std::size_t index);

/// The file's text with blanks for all but the tokens outside directives that `is_live` picks.
std::string live_text(const SourceFile& file, const std::function<bool(std::size_t token)>& is_live);

/// "a::b::c" for the token `c`.
std::string qualified_at(const SourceFile& file, std::size_t index);

} // namespace gpucompat
