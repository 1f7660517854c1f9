#include "base/syntax/lexer.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

// The longer ones come first.
constexpr std::string_view operators[] = {"<<=", ">>=", "...", "->*", "<=>", "::", "->", "++", "--",
                                          "<<",  ">>",  "<=",  ">=",  "==",  "!=", "&&", "||", "+=",
                                          "-=",  "*=",  "/=",  "%=",  "&=",  "|=", "^=", "##", ".*"};

bool is_word_part(char c) {
    return is_name_character(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

class Lexer {
public:
    Lexer(std::string_view text, std::size_t start, Tables tables) : text_(text), at_(start), tables_(tables) {}

    Lexed run() {
        result_.tokens.reserve(tables_ == Tables::kept ? text_.size() / 12 : 0);
        while (at_ < text_.size()) {
            const char c = text_[at_];
            if (c == '\n') {
                end_line();
                ++at_;
            } else if (c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v' || c == '\0') {
                ++at_;
            } else if (const std::size_t splice = splice_length(at_); splice > 0) {
                at_ += splice;
            } else if (c == '/' && (peek(1) == '/' || peek(1) == '*')) {
                read_comment();
            } else {
                read_token();
            }
        }
        end_line();
        return std::move(result_);
    }

private:
    char peek(std::size_t ahead) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

    /// The length of a backslash and line end at `offset`, or 0. Compilers allow blanks between the two.
    std::size_t splice_length(std::size_t offset) const {
        if (text_[offset] != '\\') {
            return 0;
        }
        const std::size_t next = text_.find_first_not_of(" \t\r", offset + 1);
        return next != std::string_view::npos && text_[next] == '\n' ? next + 1 - offset : 0;
    }

    void end_line() {
        if (directive_ != no_index) {
            Directive& directive = result_.directives.back();
            directive.end = at_;
            directive.end_token = result_.tokens.size();
            directive_ = no_index;
        }
        at_line_start_ = true;
    }

    void skip_past(std::string_view closer) {
        const std::size_t found = text_.find(closer, at_);
        at_ = found == std::string_view::npos ? text_.size() : found + closer.size();
    }

    void read_comment() {
        const std::size_t start = at_;
        const bool is_block = peek(1) == '*';
        at_ += 2;
        if (is_block) {
            skip_past("*/");
        }
        while (!is_block && at_ < text_.size() && text_[at_] != '\n') {
            at_ += std::max<std::size_t>(splice_length(at_), 1);
        }
        result_.comments.push_back({TokenKind::comment, text_.substr(start, at_ - start), start, directive_});
    }

    /// An unclosed literal ends with its line, as the apostrophe of `#error don't` needs.
    void skip_quoted(char closer) {
        for (++at_; at_ < text_.size() && text_[at_] != '\n';) {
            const char c = text_[at_];
            at_ = std::min(at_ + (c == '\\' ? std::max<std::size_t>(splice_length(at_), 2) : 1), text_.size());
            if (c == closer) {
                return;
            }
        }
    }

    void skip_number() {
        for (++at_; at_ < text_.size(); ++at_) {
            const char c = text_[at_];
            const bool is_sign = (c == '+' || c == '-') && std::string_view("eEpP").find(text_[at_ - 1]) < 4;
            if (!is_word_part(c) && c != '.' && !is_sign && (c != '\'' || !is_word_part(peek(1)))) {
                return;
            }
        }
    }

    TokenKind skip_word() {
        const std::size_t start = at_;
        while (is_word_part(peek(0))) {
            ++at_;
        }
        if (peek(0) != '"' && peek(0) != '\'') {
            return TokenKind::identifier;
        }
        std::string_view prefix = text_.substr(start, at_ - start);
        const bool is_raw = prefix.ends_with('R') && peek(0) == '"';
        prefix.remove_suffix(is_raw ? 1 : 0);
        if (!prefix.empty() && prefix != "u8" && prefix != "u" && prefix != "U" && prefix != "L") {
            return TokenKind::identifier;
        }
        const std::size_t delimiter = text_.substr(at_ + 1, 17).find('(');
        if (!is_raw || delimiter == std::string_view::npos) {
            return skip_token();
        }
        skip_past(std::string(")").append(text_.substr(at_ + 1, delimiter)).append("\""));
        return TokenKind::string;
    }

    bool expects_header_name() const {
        if (directive_ == no_index) {
            return false;
        }
        const Directive& directive = result_.directives.back();
        const std::size_t count = result_.tokens.size();
        if (count == directive.first_token) {
            return directive.name.starts_with("include") || directive.name == "import";
        }
        return result_.tokens[count - 2].text.starts_with("__has_include");
    }

    TokenKind skip_token() {
        const char c = text_[at_];
        if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
            skip_number();
            return TokenKind::number;
        }
        if (is_word_part(c)) {
            return skip_word();
        }
        if ((c == '<' || c == '"') && expects_header_name()) {
            skip_quoted(c == '<' ? '>' : '"');
            return TokenKind::header_name;
        }
        if (c == '"' || c == '\'') {
            skip_quoted(c);
            return c == '"' ? TokenKind::string : TokenKind::character;
        }
        for (const std::string_view candidate : operators) {
            if (candidate[0] == c && text_.substr(at_).starts_with(candidate)) {
                at_ += candidate.size();
                return TokenKind::punctuation;
            }
        }
        ++at_;
        return TokenKind::punctuation;
    }

    void read_token() {
        const std::size_t start = at_;
        const TokenKind kind = skip_token();
        const std::string_view spelling = text_.substr(start, at_ - start);
        const std::size_t index = result_.tokens.size();
        if (at_line_start_ && spelling == "#") {
            directive_ = result_.directives.size();
            result_.directives.push_back({.begin = start, .first_token = index + 1});
        } else if (directive_ != no_index && result_.directives.back().name.empty()) {
            result_.directives.back().name = spelling;
            result_.directives.back().first_token = index + 1;
        }
        at_line_start_ = false;
        const bool is_dropped = is_in_table_ && (kind == TokenKind::number || spelling == "," || spelling == "-");
        if (!is_dropped) {
            result_.tokens.push_back({kind, spelling, start, directive_});
            is_in_table_ = tables_ == Tables::dropped && kind == TokenKind::number && directive_ == no_index;
        }
    }

    std::string_view text_;
    std::size_t at_;
    Tables tables_;
    bool is_in_table_ = false;
    std::size_t directive_ = no_index;
    bool at_line_start_ = true;
    Lexed result_;
};

} // namespace

Lexed lex(std::string_view text, std::size_t start, Tables tables) {
    return Lexer(text, start, tables).run();
}

} // namespace gpucompat
