#pragma once

#include "analysis/context.h"
#include "syntax/statement.h"

namespace gpucompat {

/// A token in a file of the project's.
struct TokenSite {
    const SourceFile* file = nullptr;
    std::size_t token = 0;

    std::string_view spelling() const { return file->spelling(token); }
    std::size_t offset() const {
        return token < file->tokens().size() ? file->tokens()[token].offset : file->text().size();
    }
    TokenSpan statement() const { return statement_around(*file, token); }
};

std::optional<TokenSite> site_at(const Context& context, const Spot& spot);

/// Where the project's own text has the diagnostic: its place, or else what led to it.
std::optional<TokenSite> site_of(const Context& context, const Diagnostic& diagnostic);

/// The token that spells `name`, or a macro of the SDK's for it, nearest to the diagnostic. A name in the body of one
/// of the project's macros is found there. Clang places errors on arguments and closing parentheses too, so the call
/// around them is tried, then the whole statement.
std::optional<TokenSite> find_spelling(const Context& context, const Diagnostic& diagnostic, const std::string& name);

/// The SDK's declarations that the statement at `site` refers to, nearest first.
std::vector<const Use*> uses_near(const Context& context, TokenSite site);

/// Whether a header that declares `symbol` on some release was read, or is one that this release lacks.
bool is_in_reach(const Context& context, const std::string& symbol);

/// "cub::Sum" for clang's "const struct cub::CUB_200200_NS::Sum<int>".
std::string bare_type_name(std::string_view type);

} // namespace gpucompat
