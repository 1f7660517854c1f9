#pragma once

#include "base/syntax/arguments.h"
#include "base/syntax/text.h"
#include "frontend/facts/context.h"

namespace gpucompat {

/// A file with blanks for its directives and for what the parse skipped, and simple questions about the rest.
class LiveCode : public SourceFile {
public:
    LiveCode(const Context& context, const SourceFile& file);

    const SourceFile& whole;

    bool is(std::size_t at, std::initializer_list<std::string_view> words) const {
        return is_one_of(spelling(at), words);
    }
    bool is(std::size_t at, TokenKind kind) const { return at < tokens().size() && tokens()[at].kind == kind; }

    std::vector<std::size_t> mentions(std::string_view name, TokenRange range = {0, no_index}) const;
    /// None if the name at `at` is not called.
    std::vector<TokenRange> arguments(std::size_t at) const {
        return arguments_of(*this, at).value_or(std::vector<TokenRange>());
    }
    /// From `at` to the end of the function around it, or of the file.
    TokenRange rest_of_function(std::size_t at) const;
    /// The operand that ends with the name at `at`: `a.b[i]->c`, with the casts and parentheses around it.
    TokenRange operand(std::size_t at) const;

    /// Whether a condition of a group around the token names a macro that looks like a version.
    bool is_under_version_test(std::size_t at) const;
};

} // namespace gpucompat
