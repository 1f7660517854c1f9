#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

enum class TokenKind : std::uint8_t { identifier, number, string, character, header_name, punctuation, comment };

inline constexpr std::size_t no_index = static_cast<std::size_t>(-1);

struct Token {
    TokenKind kind = TokenKind::punctuation;
    std::string_view text;
    std::size_t offset = 0;
    std::size_t directive = no_index; ///< The directive that it is part of.

    std::size_t end() const { return offset + text.size(); }
};

/// Token indexes, from `first` up to `end`.
struct TokenRange {
    std::size_t first = 0;
    std::size_t end = 0;

    bool contains(std::size_t index) const { return first <= index && index < end; }
};

/// A preprocessor line, with its continuation lines.
struct Directive {
    std::string_view name;       ///< "if", "define" and so on; empty for a lone `#`.
    std::size_t begin = 0;       ///< The offset of the `#`.
    std::size_t end = 0;         ///< The offset of the newline that ends it, or the file's size.
    std::size_t first_token = 0; ///< The first token after the name.
    std::size_t end_token = 0;   ///< One past its last token.
};

struct Lexed {
    std::vector<Token> tokens;
    std::vector<Token> comments;
    std::vector<Directive> directives;
};

/// Tokens take twenty times the room of a table of numbers, such as an embedded binary.
enum class Tables {
    kept,
    dropped, ///< Outside directives, a number stands for the numbers, commas and minus signs after it.
};

/// A C-family source file as preprocessing tokens, with nothing expanded or skipped. Any bytes are accepted.
/// Offsets are those of the file on disk, so they count a byte-order mark; columns do not.
class SourceFile {
public:
    SourceFile(std::string path, std::string text, Tables tables = Tables::kept);
    SourceFile(const SourceFile&) = delete;
    SourceFile& operator=(const SourceFile&) = delete;

    const std::string& path() const { return path_; }
    std::string_view text() const { return text_; }
    const std::vector<Token>& tokens() const { return lexed_.tokens; } ///< Without the comments.
    const std::vector<Token>& comments() const { return lexed_.comments; }
    const std::vector<Directive>& directives() const { return lexed_.directives; }

    unsigned line_of(std::size_t offset) const;
    unsigned column_of(std::size_t offset) const;
    std::size_t offset_of(unsigned line, unsigned column) const;
    std::string_view line_text(unsigned line) const; ///< Without its line end.

    /// The index of the first token that ends after `offset`, or the number of tokens.
    std::size_t token_at(std::size_t offset) const;
    std::size_t token_at(unsigned line, unsigned column) const { return token_at(offset_of(line, column)); }
    /// The token's text, or nothing for an index out of range.
    std::string_view spelling(std::size_t index) const;
    /// The tokens from `first` up to `end` on one line, with a space wherever the file has anything between two.
    std::string joined(std::size_t first, std::size_t end) const;
    /// One or more tokens as they stand in the file, comments included.
    std::string written(TokenRange range) const;

    /// The first token of `range` that is one of `words`, or its end.
    std::size_t find(TokenRange range, std::initializer_list<std::string_view> words) const;
    bool has(TokenRange range, std::initializer_list<std::string_view> words) const {
        return find(range, words) < range.end;
    }

    /// The bracket that pairs with the one at `index`, in either direction, or `no_index`. The search stays inside
    /// the bracket's directive, and passes over directives if it is in none.
    std::size_t matching_bracket(std::size_t index) const;

private:
    std::string path_;
    std::string text_;
    Lexed lexed_;
    std::vector<std::size_t> line_starts_;
};

} // namespace gpucompat
