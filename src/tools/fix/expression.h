#pragma once

#include "base/syntax/arguments.h"
#include "base/syntax/statement.h"
#include "base/syntax/text.h"
#include <optional>

namespace gpucompat::fix {

bool is_assignment(std::string_view token); ///< `++` and `--` too.

/// Whether it is in capitals.
bool looks_like_macro(std::string_view name);

/// Whether it stands outside all directives, or in a #define.
inline bool is_code(const SourceFile& file, const Token& token) {
    return token.directive == no_index || file.directives()[token.directive].name == "define";
}

std::size_t begin_of(const SourceFile& file, TokenRange range);
std::size_t end_of(const SourceFile& file, TokenRange range);
/// With nothing between the tokens, for comparing.
std::string squeezed(const SourceFile& file, TokenRange range);

/// `a.b[i]` for the member at the end of `a.b[i]->c`. Nothing for a designator or a plain name.
std::optional<TokenRange> object_of(const SourceFile& file, std::size_t member);

/// Whether evaluating it twice, or never, changes nothing.
bool is_pure(const SourceFile& file, TokenRange range);
/// Whether a cast can go in front of it without parentheses.
bool is_operand(const SourceFile& file, TokenRange range);
/// `0`, `NULL` or `nullptr`, perhaps under a cast.
bool is_null(const SourceFile& file, TokenRange range);

} // namespace gpucompat::fix
