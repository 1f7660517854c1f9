#pragma once

#include "base/syntax/source_file.h"

#include <functional>
#include <list>
#include <span>

namespace gpucompat {

/// A token on its way through macro expansion.
struct MacroToken {
    TokenKind kind = TokenKind::punctuation;
    std::string_view text;
    const SourceFile* file = nullptr; ///< Where it is written. Null for one that is in no file.
    std::size_t index = no_index;     ///< Its index among that file's tokens.
    std::size_t from = no_index;      ///< The macro whose body it came from, as an index of `Expansion::uses`.
    bool is_final = false;            ///< It names a macro, but was met inside that macro's own expansion.
};

using MacroTokens = std::vector<MacroToken>;

/// The tokens of `file` from `first` up to `end`.
MacroTokens macro_tokens(const SourceFile& file, std::size_t first, std::size_t end);

/// The tokens of `text`, which they point into.
MacroTokens macro_tokens(std::string_view text);

enum class MacroForm { object, function };

struct Macro {
    MacroForm form = MacroForm::object;
    bool is_variadic = false;
    std::vector<std::string_view> parameters;
    MacroTokens body;

    /// The position of `name` among the parameters, or `no_index`.
    std::size_t parameter(std::string_view name) const;
};

/// Reads what follows the name in a #define. The form is `function` if a parenthesis touches the name.
Macro parse_macro(std::span<const MacroToken> rest, MacroForm form);

/// The same for the text that follows the name, which the result points into.
Macro parse_macro(std::string_view rest);

/// A macro's definition, or null.
using MacroLookup = std::function<const Macro*(std::string_view name)>;

/// A name that an expansion asked about, so that its result depends on it.
struct MacroUse {
    MacroToken name;
    const Macro* macro = nullptr;
};

struct Expansion {
    MacroTokens tokens;
    std::vector<MacroUse> uses;
    bool is_complete = true;       ///< False for a malformed call, and past one of the limits.
    std::list<std::string> pasted; ///< The text of the tokens that were made on the way.
};

inline constexpr std::size_t max_macro_depth = 200;
inline constexpr std::size_t max_expansion_tokens = 100'000;

/// Expands as the preprocessor does in a condition, so `defined X` becomes 0 or 1. `#x` gives an empty string.
Expansion expand_macros(std::span<const MacroToken> tokens, const MacroLookup& lookup);

} // namespace gpucompat
