#pragma once

#include "base/syntax/source_file.h"
#include <optional>
#include <vector>

namespace gpucompat {

/// Whether the token is a name, and no keyword that can stand before an expression.
bool is_identifier(const SourceFile& file, std::size_t token);

/// The `>` that ends the template arguments that `open` starts, or `no_index`.
std::size_t closing_angle(const SourceFile& file, std::size_t open);

/// The pieces of `list` between the commas that no bracket or template argument list holds. Nothing if a bracket does
/// not close inside the list.
std::optional<std::vector<TokenRange>> split_at_commas(const SourceFile& file, TokenRange list);

/// The arguments after the name at `callee`. Nothing if it is not called, one is empty, or a directive or a pack hides
/// how many there are.
std::optional<std::vector<TokenRange>> arguments_of(const SourceFile& file, std::size_t callee);

/// Their number.
std::optional<std::size_t> argument_count(const SourceFile& file, std::size_t callee);

} // namespace gpucompat
