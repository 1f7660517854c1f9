#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// Where `symbol` (`name` or `Record::member`) is declared for the code at `use` by what is active in `replay` and was
/// skipped in the parse: a declaration, a #define, a macro call that makes one, or the #include of an SDK header.
/// Skipped code is not parsed, so this goes by the tokens around the name.
std::vector<TokenRef> skipped_declarations(Scenarios& scenarios, const Replay& replay,
                                           std::span<const CodeRange> skipped, std::string_view symbol, TokenRef use);

/// A condition, in the project's own words, that holds at `use` on just those known releases on which one of
/// `declarations` is active. Empty if there is none, as when the macro is undefined again before the use.
std::string declared_when(Scenarios& scenarios, const std::vector<TokenRef>& declarations, TokenRef use);

} // namespace gpucompat
