#pragma once

#include "base/syntax/if_tree.h"
#include "tools/fix/expression.h"

namespace gpucompat::fix {

/// The directives of one conditional, from its #if up to the one that opens a branch.
using BranchPath = std::vector<std::size_t>;

/// The branches that are open at `offset`, the outermost first.
std::vector<BranchPath> open_branches(const SourceFile& file, std::size_t offset);

/// When the branch is taken.
std::string branch_condition(const SourceFile& file, const BranchPath& branch);

/// The start of a line at file scope, between declarations, where a new one can go.
struct Gap {
    std::size_t offset = 0;
    std::size_t include = no_index; ///< The #include that ends just before it, if one does.
};

/// The gaps up to `offset`, in order. There is at least one.
std::vector<Gap> gaps_before(const SourceFile& file, std::size_t offset);

/// The first token after the `;`, brace or directive that comes before `token` outside all parentheses.
std::size_t statement_start(const SourceFile& file, std::size_t token);

/// The statement or declaration around `token`, with its bodies and `else` branches.
std::optional<TokenRange> whole_statement(const SourceFile& file, std::size_t token);

/// The statement around `token`, if it ends with `;` and holds no other. Nothing in a condition.
std::optional<TokenRange> simple_statement(const SourceFile& file, std::size_t token);

/// The function around `token`, from its first specifier to its closing brace. Just the token if there is none.
TokenRange function_around(const SourceFile& file, std::size_t token);

/// Whole lines, with their line ends.
struct Lines {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// From the start of the line that holds `first` to the end of the one that holds `last`.
Lines whole_lines(const SourceFile& file, std::size_t first, std::size_t last);

/// The lines of `range`, if directives can go around them: they hold no other code, and are in no macro's body or
/// arguments.
std::optional<Lines> guardable_lines(const SourceFile& file, TokenRange range);

} // namespace gpucompat::fix
