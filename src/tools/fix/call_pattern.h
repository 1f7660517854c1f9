#pragma once

#include "tools/fix/expression.h"
#include "tools/fix/text_edit.h"

#include <map>

namespace gpucompat::fix {

/// A call as a rule writes it: `name($first, NULL, (int *)$second, $third=0)`.
struct CallPattern {
    struct Slot {
        std::string text;     ///< Without the default.
        std::string variable; ///< The one that `text` holds, if any, without its `$`.
        std::string fallback; ///< What a call that leaves it out passes.

        bool is_variable() const { return text == '$' + variable; }
    };

    CallPattern() = default;
    explicit CallPattern(const std::string& text);

    /// The variables, each once.
    std::vector<std::string> variables() const;
    /// The call with each variable's name for its value.
    std::string with_names() const;

    std::string name;
    std::vector<Slot> slots;
};

/// A call in a file that fits a pattern.
struct MatchedCall {
    const SourceFile& file;
    std::size_t name = 0;
    std::vector<TokenRange> arguments;
    CallPattern pattern;
    std::map<std::string, TokenRange> bound;
};

std::optional<MatchedCall> match_call(const SourceFile& file, std::size_t name, const CallPattern& pattern);

/// Whether writing `call` as `target` evaluates each argument that has an effect exactly once.
bool evaluates_once(const MatchedCall& call, const CallPattern& target);

/// The smallest edits that turn `call` into `target`. Arguments that stay keep their comments and their alignment.
std::vector<TextEdit> reshape(const MatchedCall& call, const CallPattern& target);

} // namespace gpucompat::fix
