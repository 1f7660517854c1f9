#pragma once

#include "judge/behaviour/live_code.h"
#include "knowledge/rules/behaviour.h"

namespace gpucompat {

/// Code that takes a version apart, or compares it, in a numbering that the library has left.
struct OldNumberingUse {
    const Token* token = nullptr; ///< The macro, function or variable that holds the version.
    std::string symbol;           ///< The one of the rule's symbols that it is, or was set from.
    std::string fault;            ///< What is wrong, as a clause.
};

/// Comparisons in #if lines are left to the guards.
std::vector<OldNumberingUse> old_numbering_uses(const BehaviourRule& rule, const Catalog& catalog,
                                                const LiveCode& code);

/// The warnings that one rule gives in one file.
std::vector<Finding> match_behaviour(const BehaviourRule& rule, const Context& context, const LiveCode& code);

} // namespace gpucompat
