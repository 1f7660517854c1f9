#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// Where `symbol` (`name` or `Record::member`) is declared for the code at `use` by what is active in `replay` and was
/// skipped in the parse: a declaration, a #define, a macro call that makes one, or the #include of an SDK header.
/// Skipped code is not parsed, so this goes by the tokens around the name.
std::vector<TokenRef> skipped_declarations(Scenarios& scenarios, const Replay& replay,
                                           std::span<const CodeRange> skipped, std::string_view symbol, TokenRef use);

} // namespace gpucompat
