#pragma once

#include "base/syntax/macro.h"

#include <vector>

namespace gpucompat {

/// How a file's conditional directives nest. A branch is known by the #if, #elif or #else that opens it.
class IfTree {
public:
    explicit IfTree(const SourceFile& file);

    bool opens_branch(std::size_t directive) const { return entries_[directive].group != no_index; }
    /// The #if that starts the branch's group.
    std::size_t group_of(std::size_t branch) const { return entries_[branch].group; }
    /// The directive that ends the branch, or the number of directives if none does.
    std::size_t end_of(std::size_t branch) const { return entries_[branch].end; }
    /// The innermost branch around a directive, or `no_index`.
    std::size_t around(std::size_t directive) const { return entries_[directive].around; }
    /// The innermost branch that is open after a directive, or `no_index`. So it is too after none.
    std::size_t open_after(std::size_t directive) const {
        return directive == no_index || opens_branch(directive) ? directive : around(directive);
    }
    /// The innermost branch around a token, or `no_index`.
    std::size_t around_token(std::size_t token) const;
    /// The last directive that ends before a token, or `no_index`.
    std::size_t before_token(std::size_t token) const;

    /// The branches of a group, from its #if up to this one.
    std::vector<std::size_t> branches_up_to(std::size_t branch) const;
    /// Whether an #elif or #else follows the branch.
    bool has_next(std::size_t branch) const { return end_of(branch) < entries_.size() && opens_branch(end_of(branch)); }
    /// The branch that this #elif, #else or #endif ends, or `no_index`.
    std::size_t ended_by(std::size_t directive) const { return entries_[directive].ended; }
    /// Whether the branch is `#ifndef X` or the like, and begins with `#define X`.
    bool defines_own_macro(std::size_t branch) const;

    /// Goes through the directives as the preprocessor does. `decide` is asked about each branch that may be taken,
    /// and `carry_out` is given each other directive that is not skipped.
    void walk(const std::function<bool(std::size_t branch)>& decide,
              const std::function<void(std::size_t directive)>& carry_out) const;

private:
    struct Entry {
        std::size_t group = no_index;
        std::size_t end = no_index;
        std::size_t around = no_index;
        std::size_t ended = no_index;
    };

    const SourceFile& file_;
    std::vector<Entry> entries_;
};

/// The token after a directive's name: the macro of a #define or #ifdef, or the header of an #include. May be empty.
std::string_view subject_of(const SourceFile& file, const Directive& directive);

/// The header that an #include names, without its quotes or brackets. Empty if a macro computes it, and for any other
/// directive.
std::string_view header_named_by(const SourceFile& file, const Directive& directive);

/// What an #if, #ifdef, #ifndef or #elif tests, written as an expression.
std::string condition_text(const SourceFile& file, const Directive& directive);

/// The condition of an #if, given the `operands` of a directive that may be an #ifdef or an #ifndef.
MacroTokens as_condition(const Directive& directive, MacroTokens operands);

/// Whether a parenthesis touches the name in that #define.
MacroForm form_of(const SourceFile& file, const Directive& definition);

/// The macro of a #define. It points into the file.
Macro macro_of(const SourceFile& file, const Directive& definition);

/// "(a || b) && c".
std::string conjunction(std::vector<std::string> conditions);

} // namespace gpucompat
