#pragma once

#include "tools/fix/expression.h"
#include "tools/fix/proposal.h"

namespace gpucompat::fix {

// What the tokens around a value say about its use. Each answers no where they leave doubt.

/// Whether `value` is only ever treated as an `enumeration`, whose enumerators start with its name, and never as a
/// number.
bool is_only_enumerator(const SourceFile& file, TokenRange value, std::string_view enumeration);

/// Whether `output`, an argument of the call at `call`, is null or a local variable that nothing else names.
bool is_never_read(const SourceFile& file, std::size_t call, TokenRange output);

/// For a token in a call through a pointer that takes its type from the function that it starts as, and that is only
/// ever called: that function's name in the pointer's declaration.
std::optional<std::size_t> function_behind_pointer(const SourceFile& file, std::size_t token);

/// Whether the type named at `token` starts a declaration that initialises members by position.
bool is_initialised_in_order(const SourceFile& file, std::size_t token);

/// The second argument of the call at the finding's `filled_at`, if that is one of `function`. The front end proved it
/// for the builds that were scanned, so this declines where an #if or a macro can make another build differ.
std::optional<TokenRange> filled_from(const BrokenUse& site, std::string_view function);

} // namespace gpucompat::fix
