#include "build/reading/script_syntax.h"

#include "build/reading/script_tokens.h"
#include "syntax/text.h"

#include <algorithm>
#include <utility>

namespace gpucompat::reading {
namespace {

constexpr std::string_view operators_by_rank[] = {" or ", " and ", " == != < > <= >= in not is ", " + - | ",
                                                  " * / // % ** "};

class ScriptParser {
public:
    using Node = ScriptNode;
    using enum ScriptNode::Kind;

    ScriptParser(TextView text, ScriptDialect dialect, int depth)
        : tokens_(script_tokens(text)), is_meson_(dialect == ScriptDialect::meson), depth_(depth) {}

    Node file() {
        Node all = {block};
        while (!is_at_end()) {
            all.parts.push_back(statement());
        }
        return all;
    }

private:
    /// Bounds the height of the tree, which is copied, walked and freed by recursion.
    static constexpr int max_depth = 150;

    const ScriptToken& peek(std::size_t ahead = 0) const {
        return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
    }
    bool is_at_end() const { return next_ + 1 >= tokens_.size(); }
    bool is_at_line_end() const { return peek().kind == ScriptToken::Kind::line_end; }
    bool is_among(std::string_view words) const {
        return !peek().spelling.empty() && contains(words, ' ' + peek().spelling + ' ');
    }

    bool accept(std::string_view spelling) {
        const bool is_there = peek().spelling == spelling;
        next_ += is_there ? 1 : 0;
        return is_there;
    }

    void skip_line() {
        while (!is_at_line_end()) {
            ++next_;
        }
        next_ += is_at_end() ? 0U : 1U;
    }

    template <typename... Parts>
    static Node node(Node::Kind kind, std::string word, Origin at, Parts... parts) {
        Node made = {kind, std::move(word), {}, at};
        (made.parts.push_back(std::move(parts)), ...);
        return made;
    }

    /// What follows the head of a compound statement that stands at `indent`.
    Node body(std::size_t indent) {
        Node all = {block};
        while (!is_meson_ && !is_at_line_end() && !accept(":")) {
            ++next_;
        }
        if (!is_meson_ && !is_at_line_end()) {
            return node(block, "", 0, statement());
        }
        skip_line();
        while (!is_at_end() && (is_meson_ ? !is_among(" elif else endif endforeach ") : peek().indent > indent)) {
            all.parts.push_back(statement());
        }
        return all;
    }

    Node statement() {
        const int outside = depth_++;
        Node result = {.at = peek().at};
        if (depth_ > max_depth) {
            skip_line();
        } else {
            result = is_among(" if for foreach while def class with try except finally else ") ? compound() : simple();
        }
        depth_ = outside;
        return result;
    }

    Node compound() {
        const ScriptToken head = tokens_[next_++];
        Node undecided = {.at = head.at};
        if (head.spelling == "if") {
            Node all = {branches, "", {}, head.at};
            for (std::string word = "if"; !word.empty();) {
                all.parts.push_back(word == "else" ? Node{constant, "", {}, 0, literal("True")} : expression());
                all.parts.push_back(body(head.indent));
                word = is_among(" elif else ") && (is_meson_ || peek().indent == head.indent)
                           ? tokens_[next_++].spelling
                           : "";
            }
            return all;
        }
        if (head.spelling.starts_with("for")) {
            Node variable = variables();
            next_ += is_among(" in : ") ? 1U : 0U;
            Node items = sequence();
            Node result = node(loop, "", head.at, std::move(variable), std::move(items), body(head.indent));
            next_ += is_meson_ && is_among(" endforeach ") ? 1U : 0U;
            return result;
        }
        if (head.spelling == "def") {
            Node made = {function, peek().spelling, {}, head.at};
            next_ += is_at_line_end() ? 0U : 1U;
            if (accept("(")) {
                arguments(made);
            }
            made.parts.push_back(body(head.indent));
            return made;
        }
        Node inside = body(head.indent);
        if (head.spelling == "class") {
            return undecided;
        }
        return contains("with try finally", head.spelling) ? inside
                                                           : node(branches, "", head.at, undecided, std::move(inside));
    }

    Node simple() {
        const Origin at = peek().at;
        Node result = {.at = at};
        if (is_among(" return break continue ")) {
            result = {exit, tokens_[next_++].spelling, {}, at};
            if (!is_at_line_end()) {
                result.parts.push_back(sequence());
            }
        } else if (is_meson_ && is_among(" endif ")) {
            ++next_;
        } else if (!is_among(" import from global raise assert del pass @ ")) {
            result = sequence();
            if (accept(":")) {
                expression();
            }
            if (is_among(" = += -= *= |= ")) {
                const std::string sign = tokens_[next_++].spelling;
                Node value = sequence();
                result = node(assignment, sign, at, std::move(result),
                              is_at_line_end() && contains("+=", sign) ? std::move(value) : Node{.at = at});
            }
        }
        if (!accept(";")) {
            skip_line();
        }
        return result;
    }

    Node variables() {
        Node all = {list, "(", {}, peek().at};
        do {
            all.parts.push_back(postfix());
        } while (accept(","));
        return all.parts.size() == 1 ? std::move(all.parts[0]) : std::move(all);
    }

    /// One expression, or a tuple without brackets.
    Node sequence() {
        Node all = node(list, "(", peek().at, expression());
        while (accept(",") && !is_at_line_end()) {
            all.parts.push_back(expression());
        }
        return all.parts.size() == 1 ? std::move(all.parts[0]) : std::move(all);
    }

    Node expression() {
        const int outside = depth_;
        const Origin at = peek().at;
        Node result = ++depth_ > max_depth ? Node{.at = at} : binary(0);
        if (is_meson_ && accept("?")) {
            Node chosen = expression();
            accept(":");
            result = node(choice, "", at, std::move(result), std::move(chosen), expression());
        } else if (!is_meson_ && accept("if")) {
            Node condition = binary(0);
            accept("else");
            result = node(choice, "", at, std::move(condition), std::move(result), expression());
        }
        depth_ = outside;
        return result;
    }

    Node binary(std::size_t rank) {
        const Origin at = peek().at;
        if (rank == std::size(operators_by_rank)) {
            return postfix();
        }
        if (rank == 2 && depth_ < max_depth && accept("not")) {
            ++depth_;
            return node(operation, "not", at, binary(rank));
        }
        Node left = binary(rank + 1);
        while (is_among(operators_by_rank[rank]) && ++depth_ < max_depth) {
            std::string sign = tokens_[next_++].spelling;
            sign += sign == "not" && accept("in") ? " in" : sign == "is" && accept("not") ? " not" : "";
            left = node(operation, sign, at, std::move(left), binary(rank + 1));
        }
        return left;
    }

    /// Passes over what was not understood, up to the next comma or `close`. Returns whether there was any.
    bool skip_item(std::string_view close) {
        const std::size_t start = next_;
        for (int open = 0; !is_at_line_end() && (open > 0 || (peek().spelling != "," && peek().spelling != close));
             ++next_) {
            open += is_among(" ( [ { ") ? 1 : is_among(" ) ] } ") ? -1 : 0;
        }
        return next_ != start;
    }

    Node item(std::string_view close) {
        const Origin at = peek().at;
        next_ += is_among(" * ** ") ? 1U : 0U;
        Node result = expression();
        if (accept("for")) {
            Node variable = variables();
            accept("in");
            result = node(comprehension, "", at, std::move(result), std::move(variable), binary(0));
            while (accept("if")) {
                result.parts.push_back(binary(0));
            }
        }
        return (close == "}" && peek().spelling == ":") || !skip_item(close) ? std::move(result) : Node{.at = at};
    }

    void arguments(Node& owner) {
        while (!is_at_line_end() && !accept(")")) {
            const bool has_name =
                peek().kind == ScriptToken::Kind::name && (peek(1).spelling == "=" || peek(1).spelling == ":");
            if (has_name) {
                Node named = {keyword, peek().spelling, {}, peek().at};
                next_ += 2;
                // In Python a colon leads to a parameter's type.
                const bool is_typed = !is_meson_ && tokens_[next_ - 1].spelling == ":";
                if (is_typed) {
                    expression();
                }
                if (!is_typed || accept("=")) {
                    named.parts.push_back(item(")"));
                }
                owner.parts.push_back(std::move(named));
            } else {
                owner.parts.push_back(item(")"));
            }
            accept(",");
        }
    }

    Node postfix() {
        Node result = atom();
        while (is_among(" . ( [ ") && ++depth_ < max_depth) {
            const Origin at = result.at;
            if (accept("(")) {
                result = node(call, "", at, std::move(result));
                arguments(result);
            } else if (accept("[")) {
                result = node(subscript, "", at, std::move(result), item("]"));
                accept("]");
            } else if (++next_; !is_at_line_end()) {
                result = node(attribute, tokens_[next_++].spelling, at, std::move(result));
            }
        }
        return result;
    }

    void add_format_parts(Node& all, const Text& text) const {
        const std::string spelled = plain(text);
        for (std::size_t i = 0; i < text.size();) {
            const std::size_t open = std::min(spelled.find(is_meson_ ? '@' : '{', i), text.size());
            const std::size_t close = std::min(spelled.find(is_meson_ ? '@' : '}', open + 1), text.size());
            all.parts.push_back({constant, "", {}, all.at, copied(TextView(text).subspan(i, open - i))});
            if (close < text.size()) {
                all.parts.push_back(
                    ScriptParser(TextView(text).subspan(open + 1, close - open - 1), ScriptDialect::python, depth_ + 1)
                        .expression());
            }
            i = close + 1;
        }
    }

    Node atom() {
        using Token = ScriptToken::Kind;
        const ScriptToken& token = peek();
        Node all = {concatenation, "", {}, token.at};
        for (; peek().kind == Token::string || peek().kind == Token::format_string; ++next_) {
            peek().kind == Token::string ? all.parts.push_back({constant, "", {}, peek().at, peek().text})
                                         : add_format_parts(all, peek().text);
        }
        if (&token != &peek()) {
            return all;
        }
        if (token.kind == Token::number || (token.kind == Token::name && token.spelling != "lambda")) {
            ++next_;
            return {token.kind == Token::name ? name : constant, token.spelling, {}, token.at, token.text};
        }
        if (!is_among(" ( [ { ")) {
            return {.at = token.at};
        }
        const std::string_view close = token.spelling == "(" ? ")" : token.spelling == "[" ? "]" : "}";
        all = {list, tokens_[next_++].spelling, {}, token.at};
        bool has_comma = false;
        while (!is_at_line_end() && !accept(close)) {
            all.parts.push_back(item(close));
            all.kind = accept(":") ? dictionary : all.kind;
            has_comma |= accept(",");
        }
        return close == ")" && !has_comma && all.parts.size() == 1 ? std::move(all.parts[0]) : std::move(all);
    }

    std::vector<ScriptToken> tokens_;
    bool is_meson_;
    int depth_;
    std::size_t next_ = 0;
};

} // namespace

ScriptNode parse_script(TextView text, ScriptDialect dialect) {
    return ScriptParser(text, dialect, 0).file();
}

} // namespace gpucompat::reading
