#pragma once

#include "base/syntax/refs.h"
#include "frontend/facts/context.h"

namespace gpucompat {

std::optional<TokenRef> site_at(const Context& context, const SourceOffset& spot);

/// Where the project's own text has the diagnostic: its place, or else what led to it.
std::optional<TokenRef> site_of(const Context& context, const Diagnostic& diagnostic);

/// The token that spells `name`, or a macro of the SDK's for it, nearest to the diagnostic. A name in the body of one
/// of the project's macros is found there. Clang places errors on arguments and closing parentheses too, so the call
/// around them is tried, then the whole statement.
std::optional<TokenRef> find_spelling(const Context& context, const Diagnostic& diagnostic, const std::string& name);

/// The SDK's declarations that the statement at `site` refers to, nearest first.
std::vector<const Use*> uses_near(const Context& context, TokenRef site);

/// Whether a header that declares `symbol` on some release was read, or is one that this release lacks.
bool is_in_reach(const Context& context, const std::string& symbol);

/// Whether code of the project's that the preprocessor skipped holds `word`. Flags that were only inferred may be why.
bool is_in_skipped_code(const Context& context, std::string_view word);

/// Whether the project opens or uses a namespace whose last name is `name`, so that its members need no qualifier.
bool opens_namespace(const Context& context, std::string_view name);

} // namespace gpucompat
