#pragma once

#include "syntax/source_file.h"

#include <initializer_list>
#include <optional>

namespace gpucompat::fix {

/// The tokens from `first` up to `end`.
struct TokenRange {
    std::size_t first = 0;
    std::size_t end = 0;

    bool contains(std::size_t token) const { return first <= token && token < end; }
};

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> spellings);
bool is_identifier(const SourceFile& file, std::size_t token);
bool is_assignment(std::string_view token); ///< `++` and `--` too.

std::size_t begin_of(const SourceFile& file, TokenRange range);
std::size_t end_of(const SourceFile& file, TokenRange range);
/// As it stands in the file, comments included.
std::string text_of(const SourceFile& file, TokenRange range);
/// With nothing between the tokens, for comparing.
std::string squeezed(const SourceFile& file, TokenRange range);

/// The arguments after the name at `token`. Nothing if it is not called, or a directive or `__VA_ARGS__` hides them.
std::optional<std::vector<TokenRange>> arguments_of(const SourceFile& file, std::size_t token);

/// The `>` that ends the template arguments that `open` starts, or `no_index`.
std::size_t closing_angle(const SourceFile& file, std::size_t open);

/// The innermost bracket that is open at `token`, or `no_index`. It stays inside a directive, or passes over them.
std::size_t enclosing_bracket(const SourceFile& file, std::size_t token);

/// `a.b[i]` for the member at the end of `a.b[i]->c`. Nothing for a designator or a plain name.
std::optional<TokenRange> object_of(const SourceFile& file, std::size_t member);

/// Whether evaluating it twice, or never, changes nothing.
bool is_pure(const SourceFile& file, TokenRange range);
/// Whether a cast can go in front of it without parentheses.
bool is_operand(const SourceFile& file, TokenRange range);
/// `0`, `NULL` or `nullptr`, perhaps under a cast.
bool is_null(const SourceFile& file, TokenRange range);

} // namespace gpucompat::fix
