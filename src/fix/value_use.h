#pragma once

#include "fix/expression.h"

namespace gpucompat::fix {

// What the tokens around a value say about its use. Each answers no where they leave doubt.

/// Whether `value` is only ever treated as an `enumeration`, whose enumerators start with its name, and never as a
/// number.
bool is_only_enumerator(const SourceFile& file, TokenRange value, std::string_view enumeration);

/// Whether `output`, an argument of the call at `call`, is null or a local variable that nothing else names.
bool is_never_read(const SourceFile& file, std::size_t call, TokenRange output);

/// Whether the type named at `token` starts a declaration that initialises members by position.
bool is_initialised_in_order(const SourceFile& file, std::size_t token);

/// The second argument of the call of `function` that filled the object behind `pointer`, if that call always runs
/// before `use` and the argument still has the same value there.
std::optional<TokenRange> filled_from(const SourceFile& file, std::size_t use, std::string_view function,
                                      const std::string& pointer);

} // namespace gpucompat::fix
