#pragma once

#include "base/syntax/macro.h"

#include <optional>

namespace gpucompat {

/// The value of a name that expansion left in a condition, or nothing if it is not known.
using NameValue = std::function<std::optional<long long>(std::string_view name)>;

inline constexpr std::size_t max_condition_depth = 256;

/// The expression of an #if after macro expansion, as a tree.
class Condition {
public:
    enum class Form { literal, name, call, unary, binary, choice };

    struct Node {
        Form form = Form::literal;
        MacroToken token; ///< The operator, in its symbolic spelling, or the operand.
        std::size_t left = no_index;
        std::size_t right = no_index;
        std::size_t third = no_index;
        std::size_t first = 0; ///< Its subtree is the nodes from this one up to itself.
    };

    /// The result points into `expansion`. It has no nodes if that is no expression or is nested too deeply.
    explicit Condition(const Expansion& expansion);

    /// Operands come before their operator, so the root is the last.
    const std::vector<Node>& nodes() const { return nodes_; }

    /// Nothing if it depends on a division by zero, an unknown name, or a question that only a compiler can answer,
    /// such as `__has_include`. Without `names`, every name is 0.
    std::optional<long long> value_of(std::size_t node, const NameValue& names = {}) const;

    std::optional<bool> holds(const NameValue& names = {}) const;

private:
    std::vector<Node> nodes_;
};

/// How tightly a binary operator binds, from 1 for `||` up. 0 for any other token.
int precedence_of(std::string_view spelling);

} // namespace gpucompat
