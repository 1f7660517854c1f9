#include "base/syntax/text.h"
#include "tools/fix/value_use.h"

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// Whether the token is in an argument of `assert`, or of a macro of the project's that can leave an argument out.
bool may_be_dropped(const BrokenUse& site, std::size_t token) {
    const auto drops = [](const DirectiveRef& definition) {
        const Macro macro = macro_of(*definition.file, definition.directive());
        const auto has = [&](std::string_view name) {
            return std::ranges::count(macro.body, name, &MacroToken::text) > 0;
        };
        return !std::ranges::all_of(macro.parameters, has) || has("assert");
    };
    const std::size_t open = enclosing_bracket(site.file, token);
    const std::string_view name = site.file.spelling(open - 1);
    return site.file.spelling(open) == "(" &&
           (name == "assert" || std::ranges::any_of(site.code.definitions(site.file, name), drops) ||
            may_be_dropped(site, open));
}

/// Whether any definition of `macro` leads to a name that stands in `call`.
bool can_name(const BrokenUse& site, std::string_view macro, TokenRange call, std::set<std::string_view>& seen) {
    const auto names_it = [&](DirectiveRef definition) {
        const Macro parsed = macro_of(*definition.file, definition.directive());
        return std::ranges::any_of(parsed.body, [&](const MacroToken& token) {
            return token.kind == TokenKind::identifier && parsed.parameter(token.text) == no_index &&
                   (site.file.has(call, {token.text}) || can_name(site, token.text, call, seen));
        });
    };
    return seen.insert(macro).second && std::ranges::any_of(site.code.definitions(site.file, macro), names_it);
}

} // namespace

std::optional<TokenRange> filled_from(const BrokenUse& site, std::string_view function) {
    const SourceFile& file = site.file;
    const std::optional<Place>& place = site.finding.filled_at;
    const std::size_t call = place ? file.token_at(place->line, place->column) : no_index;
    const std::optional<std::vector<TokenRange>> arguments =
        file.spelling(call) == function && !site.in_macro_body() ? arguments_of(file, call) : std::nullopt;
    if (!arguments || arguments->size() != 2 || may_be_dropped(site, call)) {
        return std::nullopt;
    }
    const TokenRange around = function_around(file, call);
    std::set<std::string_view> seen;
    for (std::size_t i = around.first; i < around.end; ++i) {
        const std::string_view word = file.spelling(i);
        if (can_name(site, word, {call + 1, arguments->back().end}, seen) ||
            (arguments->back().contains(i) && site.code.definitions(file, word).size() > 1) ||
            (word == file.spelling(site.token) && is_assignment(file.spelling(i + 1)) && object_of(file, i))) {
            return std::nullopt;
        }
    }
    const std::vector<BranchPath> outer = open_branches(file, file.tokens()[call].offset);
    const std::vector<BranchPath> inner = open_branches(file, site.offset());
    return std::ranges::mismatch(outer, inner).in1 == outer.end() ? std::optional(arguments->back()) : std::nullopt;
}

} // namespace gpucompat::fix
