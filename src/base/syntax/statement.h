#pragma once

#include "base/syntax/source_file.h"

namespace gpucompat {

/// The statement or declaration around a token, as far as semicolons, braces and directives tell.
TokenRange statement_around(const SourceFile& file, std::size_t index);

/// The tokens that name the calls whose parentheses hold the token, innermost first.
std::vector<std::size_t> enclosing_callees(const SourceFile& file, std::size_t index);

/// "a::b::c" for the token `c`.
std::string qualified_at(const SourceFile& file, std::size_t index);

} // namespace gpucompat
