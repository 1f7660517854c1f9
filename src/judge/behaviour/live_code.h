#pragma once

#include "frontend/facts/context.h"

namespace gpucompat {

/// The tokens of one file that the parse did not skip, without its directives, and simple questions about them.
/// A position is an index into those tokens; one out of range reads as an empty word.
class LiveCode {
public:
    LiveCode(const Context& context, const SourceFile& file);

    const SourceFile& file() const { return file_; }
    std::size_t size() const { return tokens_.size(); }
    const Token& token(std::size_t at) const { return file_.tokens()[tokens_[at]]; }
    std::string_view word(std::size_t at) const { return at < size() ? token(at).text : ""; }
    bool is(std::size_t at, std::initializer_list<std::string_view> words) const;
    bool is(std::size_t at, TokenKind kind) const { return at < size() && token(at).kind == kind; }

    /// The position of the token at that byte, or `no_index`.
    std::size_t position_of(std::size_t offset) const;
    std::vector<std::size_t> mentions(std::string_view name, TokenRange range) const;
    std::vector<std::size_t> mentions(std::string_view name) const { return mentions(name, {0, size()}); }

    /// The bracket that pairs with the one at `at`, or `no_index`.
    std::size_t partner(std::size_t at) const { return at < size() ? partners_[at] : no_index; }
    /// The arguments of the call whose name is at `at`. None if it is no call.
    std::vector<TokenRange> arguments(std::size_t at) const;
    /// From `at` to the end of the function around it, or of the file.
    TokenRange rest_of_function(std::size_t at) const;
    /// The operand that ends with the name at `at`: `a.b[i]->c`, with the casts and parentheses around it.
    TokenRange operand(std::size_t at) const;

    /// Whether a condition of a group around the token names a macro that looks like a version.
    bool is_under_version_test(std::size_t at) const;

private:
    const SourceFile& file_;
    std::vector<std::size_t> tokens_;
    std::vector<std::size_t> partners_;
};

} // namespace gpucompat
