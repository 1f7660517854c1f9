#pragma once

#include "base/syntax/refs.h"
#include "frontend/facts/context.h"

namespace gpucompat {

/// Where, in the code of one parse, a value can decide whether that code compiles. Elsewhere a value only changes what
/// the program computes. It errs towards saying that one can.
class ConstantExpressions {
public:
    explicit ConstantExpressions(const Context& context);

    /// Whether the token may be part of a constant expression.
    bool may_hold(const SourceFile& file, std::size_t token) const;

    /// Whether one depends on a token that `is_source` picks: directly, or through macros and `const` variables.
    bool depend_on(const std::function<bool(TokenRef)>& is_source) const;

private:
    std::vector<TokenRef> names_;       ///< Each that is compiled, or lies in a #define.
    std::set<std::string_view> macros_; ///< Those that may put their arguments into one.
};

} // namespace gpucompat
