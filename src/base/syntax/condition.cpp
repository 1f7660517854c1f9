#include "base/syntax/condition.h"

#include <algorithm>
#include <charconv>

namespace gpucompat {
namespace {

using Form = Condition::Form;
using Node = Condition::Node;

constexpr std::pair<std::string_view, int> precedences[] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
    {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};

constexpr std::pair<std::string_view, std::string_view> operator_words[] = {
    {"and", "&&"},   {"or", "||"},   {"not", "!"}, {"not_eq", "!="},
    {"bitand", "&"}, {"bitor", "|"}, {"xor", "^"}, {"compl", "~"}};

std::string_view symbolic(std::string_view spelling) {
    const auto word =
        std::ranges::find(operator_words, spelling, &std::pair<std::string_view, std::string_view>::first);
    return word == std::end(operator_words) ? spelling : word->second;
}

class Parser {
public:
    explicit Parser(const MacroTokens& tokens) : tokens_(tokens) {}

    std::vector<Node> run() {
        choice(0);
        return failed_ || at_ < tokens_.size() ? std::vector<Node>() : std::move(nodes_);
    }

private:
    std::string_view peek() const { return failed_ || at_ >= tokens_.size() ? "" : symbolic(tokens_[at_].text); }

    MacroToken take() {
        MacroToken token = tokens_[at_++];
        token.text = symbolic(token.text);
        return token;
    }

    void expect(std::string_view spelling) {
        failed_ = peek() != spelling;
        ++at_;
    }

    std::size_t add(Node node) {
        node.first = node.left == no_index ? nodes_.size() : nodes_[node.left].first;
        nodes_.push_back(node);
        return nodes_.size() - 1;
    }

    void skip_arguments() {
        ++at_;
        for (std::size_t open = 1; open > 0 && !failed_; ++at_) {
            open += peek() == "(" ? 1U : 0U;
            open -= peek() == ")" ? 1U : 0U;
            failed_ = peek().empty();
        }
    }

    std::size_t operand(std::size_t depth) {
        if (peek().empty() || depth > max_condition_depth) {
            failed_ = true;
            return no_index;
        }
        const MacroToken token = take();
        if (token.text == "(") {
            const std::size_t inner = choice(depth + 1);
            expect(")");
            return inner;
        }
        if (token.text == "!" || token.text == "~" || token.text == "-" || token.text == "+") {
            return add({Form::unary, token, operand(depth + 1)});
        }
        if (token.kind != TokenKind::identifier) {
            failed_ = token.kind != TokenKind::number && token.kind != TokenKind::character;
            return add({Form::literal, token});
        }
        if (peek() != "(") {
            return add({Form::name, token});
        }
        skip_arguments();
        return add({Form::call, token});
    }

    std::size_t binary(int weakest, std::size_t depth) {
        std::size_t left = operand(depth);
        while (precedence_of(peek()) >= weakest) {
            const MacroToken token = take();
            left = add({Form::binary, token, left, binary(precedence_of(token.text) + 1, depth + 1)});
        }
        return left;
    }

    std::size_t choice(std::size_t depth) {
        const std::size_t test = binary(1, depth);
        if (peek() != "?") {
            return test;
        }
        const MacroToken token = take();
        const std::size_t if_true = choice(depth + 1);
        expect(":");
        return add({Form::choice, token, test, if_true, choice(depth + 1)});
    }

    const MacroTokens& tokens_;
    std::size_t at_ = 0;
    bool failed_ = false;
    std::vector<Node> nodes_;
};

/// The arithmetic is done on unsigned bits, where overflow wraps as it does in compilers.
struct Value {
    std::optional<std::uint64_t> bits;
    bool is_unsigned = false;
};

Value truth(bool holds) {
    return {holds ? 1U : 0U};
}

std::optional<std::uint64_t> digits_value(std::string_view digits, int base) {
    std::uint64_t bits = 0;
    const char* const last = std::to_address(digits.end());
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, bits, base);
    return error == std::errc() && end == last ? std::optional(bits) : std::nullopt;
}

Value number_value(std::string_view spelling) {
    std::string digits(spelling.substr(0, spelling.find_last_not_of("uUlLzZ") + 1));
    const bool has_u = spelling.find_first_of("uU", digits.size()) != std::string_view::npos;
    std::erase(digits, '\'');
    const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
    const bool is_binary = digits.starts_with("0b") || digits.starts_with("0B");
    const std::optional<std::uint64_t> bits = is_hex || is_binary
                                                  ? digits_value(digits.substr(2), is_hex ? 16 : 2)
                                                  : digits_value(digits, digits.starts_with('0') ? 8 : 10);
    return {bits, has_u || bits > static_cast<std::uint64_t>(INT64_MAX)};
}

Value character_value(std::string_view spelling) {
    constexpr std::string_view escapes = R"(abfnrtv\'"?)";
    constexpr std::string_view escaped = "\a\b\f\n\r\t\v\\'\"?";
    const bool is_unsigned = spelling.starts_with('u') || spelling.starts_with('U');
    std::string_view text = spelling.substr(spelling.find('\'') + 1);
    text = text.substr(0, text.ends_with('\'') ? text.size() - 1 : 0);
    std::optional<std::uint64_t> code;
    if (text.size() == 1) {
        code = static_cast<unsigned char>(text[0]);
    } else if (text.size() == 2 && text[0] == '\\' && escapes.find(text[1]) != std::string_view::npos) {
        code = static_cast<unsigned char>(escaped[escapes.find(text[1])]);
    } else if (text.starts_with('\\')) {
        code = text[1] == 'x' ? digits_value(text.substr(2), 16) : digits_value(text.substr(1), 8);
    }
    // Beyond ASCII the value depends on the platform's `char`.
    return {code < 128U ? code : std::nullopt, is_unsigned};
}

Value name_value(std::string_view name, const NameValue& names) {
    if (name.starts_with("__has_") || name == "__LINE__" || name == "__COUNTER__" || name == "__INCLUDE_LEVEL__") {
        return {};
    }
    const std::optional<long long> value = name == "true" ? 1 : names ? names(name) : 0;
    return value ? Value{static_cast<std::uint64_t>(*value)} : Value{};
}

Value unary_value(std::string_view op, const Value& operand) {
    if (op == "!") {
        return operand.bits ? truth(*operand.bits == 0) : Value{};
    }
    if (!operand.bits || op == "+") {
        return operand;
    }
    return {op == "-" ? 0 - *operand.bits : ~*operand.bits, operand.is_unsigned};
}

Value logical_value(std::string_view op, const Value& left, const Value& right) {
    const bool decisive = op == "||";
    if ((left.bits && (*left.bits != 0) == decisive) || (right.bits && (*right.bits != 0) == decisive)) {
        return truth(decisive);
    }
    return left.bits && right.bits ? truth(!decisive) : Value{};
}

Value shifted(std::string_view op, const Value& left, const Value& right) {
    // Compilers disagree on a negative or overlong shift.
    if (!left.bits || !right.bits || *right.bits >= 64) {
        return {std::nullopt, left.is_unsigned};
    }
    if (op == ">>" && !left.is_unsigned) {
        return {static_cast<std::uint64_t>(static_cast<std::int64_t>(*left.bits) >> *right.bits)};
    }
    return {op == "<<" ? *left.bits << *right.bits : *left.bits >> *right.bits, left.is_unsigned};
}

Value divided(char op, std::uint64_t a, std::uint64_t b, bool is_unsigned) {
    const std::int64_t dividend = static_cast<std::int64_t>(a);
    const std::int64_t divisor = static_cast<std::int64_t>(b);
    if (b == 0) {
        return {std::nullopt, is_unsigned};
    }
    if (is_unsigned) {
        return {op == '/' ? a / b : a % b, true};
    }
    if (divisor == -1) { // The least number divided by it would trap.
        return {op == '/' ? 0 - a : 0};
    }
    return {static_cast<std::uint64_t>(op == '/' ? dividend / divisor : dividend % divisor)};
}

Value binary_value(std::string_view op, const Value& left, const Value& right) {
    if (op == "&&" || op == "||") {
        return logical_value(op, left, right);
    }
    if (op == "<<" || op == ">>") {
        return shifted(op, left, right);
    }
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    const bool compares = op.find_first_of("<>=") != std::string_view::npos;
    if (!left.bits || !right.bits) {
        return {std::nullopt, is_unsigned && !compares};
    }
    const std::uint64_t a = *left.bits;
    const std::uint64_t b = *right.bits;
    const bool is_less = is_unsigned ? a < b : static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b);
    switch (op[0]) {
    case '=':
        return truth(a == b);
    case '!':
        return truth(a != b);
    case '<':
        return truth(a == b ? op == "<=" : is_less);
    case '>':
        return truth(a == b ? op == ">=" : !is_less);
    case '+':
        return {a + b, is_unsigned};
    case '-':
        return {a - b, is_unsigned};
    case '*':
        return {a * b, is_unsigned};
    case '&':
        return {a & b, is_unsigned};
    case '|':
        return {a | b, is_unsigned};
    case '^':
        return {a ^ b, is_unsigned};
    default:
        return divided(op[0], a, b, is_unsigned);
    }
}

Value chosen(const Value& test, const Value& if_true, const Value& if_false) {
    return {test.bits ? (*test.bits != 0 ? if_true : if_false).bits : std::nullopt,
            if_true.is_unsigned || if_false.is_unsigned};
}

} // namespace

int precedence_of(std::string_view spelling) {
    const auto op = std::ranges::find(precedences, spelling, &std::pair<std::string_view, int>::first);
    return op == std::end(precedences) ? 0 : op->second;
}

Condition::Condition(const Expansion& expansion) {
    if (expansion.is_complete) {
        nodes_ = Parser(expansion.tokens).run();
    }
}

std::optional<long long> Condition::value_of(std::size_t node, const NameValue& names) const {
    const std::size_t first = nodes_[node].first;
    std::vector<Value> values(node - first + 1);
    for (std::size_t i = first; i <= node; ++i) {
        const Node& step = nodes_[i];
        const std::string_view text = step.token.text;
        Value& value = values[i - first];
        if (step.form == Form::literal) {
            value = step.token.kind == TokenKind::number ? number_value(text) : character_value(text);
        } else if (step.form == Form::name) {
            value = name_value(text, names);
        } else if (step.form == Form::unary) {
            value = unary_value(text, values[step.left - first]);
        } else if (step.form == Form::binary) {
            value = binary_value(text, values[step.left - first], values[step.right - first]);
        } else if (step.form == Form::choice) {
            value = chosen(values[step.left - first], values[step.right - first], values[step.third - first]);
        }
    }
    return values.back().bits ? std::optional(static_cast<long long>(*values.back().bits)) : std::nullopt;
}

std::optional<bool> Condition::holds(const NameValue& names) const {
    const std::optional<long long> value = nodes_.empty() ? std::nullopt : value_of(nodes_.size() - 1, names);
    return value ? std::optional(*value != 0) : std::nullopt;
}

} // namespace gpucompat
