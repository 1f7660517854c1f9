#include "base/syntax/condition.h"
#include "base/syntax/text.h"
#include "tools/fix/value_use.h"

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// After an `escape` other code may hold a pointer or a reference to the variable.
enum class Access { read, write, escape };

bool only_prints(std::string_view function) {
    return is_one_of(function, {"printf", "fprintf", "puts", "fputs", "fflush"});
}

bool is_plain_type(std::string_view word) {
    return is_one_of(word, {"int", "long", "short", "char", "unsigned", "float", "double", "bool", "size_t", "const"});
}

/// Whether the call at `call` runs before each arrival at `use`.
bool dominates(const SourceFile& file, std::size_t call, std::size_t use) {
    const std::size_t start = statement_start(file, call);
    const std::size_t block = enclosing_bracket(file, start);
    for (std::size_t i = start; i < use; ++i) {
        const std::string_view word = file.spelling(i);
        const bool may_skip =
            is_one_of(word, {"else", "for", "while", "&&", "||", "?", "static", "thread_local", "sizeof"}) ||
            (word == "if" && file.matching_bracket(i + 1) < call);
        const bool is_label = is_one_of(file.spelling(i - 1), {";", "{", "}"}) &&
                              (word == "case" || (is_identifier(file, i) && file.spelling(i + 1) == ":"));
        const bool is_inner_case = is_one_of(word, {"case", "default"}) && enclosing_bracket(file, i) != block;
        if (i < call ? may_skip : is_label && !is_inner_case) {
            return false;
        }
    }
    const std::vector<BranchPath> outer = open_branches(file, file.tokens()[call].offset);
    const std::vector<BranchPath> inner = open_branches(file, file.tokens()[use].offset);
    return block != no_index && file.matching_bracket(block) > use &&
           std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// What can run between the call that fills a struct and the read of a member. It answers no where tokens leave doubt.
class Interval {
public:
    Interval(const BrokenUse& site, TokenRange object, std::size_t call)
        : site_(site), file_(site.file), object_(object), call_(call), function_(function_around(site.file, call)),
          code_{file_.matching_bracket(call + 1), site.token} {
        // A loop that starts after the call comes back to the read from its own end.
        for (std::size_t at = site.token; at != no_index && at > call; at = enclosing_bracket(file_, at)) {
            const std::size_t first = statement_start(file_, at);
            const TokenRange statement = whole_statement(file_, at).value_or(TokenRange{first, function_.end});
            bool loops = false;
            for (std::size_t i = first; i < at; ++i) {
                loops = loops || is_one_of(file_.spelling(i), {"for", "while", "do"}) ||
                        (looks_like_macro(file_.spelling(i)) && file_.spelling(at) == "{");
            }
            repeats_ = repeats_ || loops;
            const std::size_t open = enclosing_bracket(file_, at);
            code_.end = std::max({code_.end,
                                  file_.spelling(first) == "do" ? function_.end
                                  : loops                       ? statement.end
                                                                : 0,
                                  at == site.token ? simple_statement(file_, at).value_or(TokenRange()).end : 0,
                                  file_.spelling(open) == "(" ? file_.matching_bracket(open) : 0});
        }
        code_.end = std::min(code_.end, function_.end);
    }

    /// Whether `expression`, an argument of the call, still has the same value at the read.
    bool keeps(TokenRange expression) const {
        bool is_exposed = file_.has(expression, {"->", "*", "[", ".", "::"});
        for (std::size_t i = expression.first; i < expression.end; ++i) {
            if (!is_variable(i)) {
                continue;
            }
            const std::string_view name = file_.spelling(i);
            const std::vector<DirectiveRef> macros = site_.code.definitions(file_, name);
            if (!macros.empty()) {
                if (!std::ranges::all_of(macros, is_number)) {
                    return false;
                }
                continue;
            }
            const std::size_t declared = declaration_of(name);
            if (declared != no_index && file_.spelling(declared - 2) == "const" && !code_.contains(declared)) {
                continue;
            }
            if (worst_access(name, code_) != Access::read) {
                return false;
            }
            is_exposed = is_exposed || declared == no_index ||
                         worst_access(name, {declared + 1, function_.end}) == Access::escape;
        }
        return !is_exposed || is_quiet();
    }

    /// Whether nothing in it can write to memory that has no name there.
    bool is_quiet() const {
        for (std::size_t i = code_.first; i < code_.end; ++i) {
            const std::string_view word = file_.spelling(i);
            const bool initialises = word == "=" && is_plain_type(file_.spelling(i - 2));
            const bool calls =
                word == "(" && (is_identifier(file_, i - 1) || is_one_of(file_.spelling(i - 1), {"]", ">"}) ||
                                (file_.spelling(i - 1) == ")" && !is_plain_type(file_.spelling(i - 2))));
            const bool runs_later = !repeats_ && i < site_.token && file_.matching_bracket(i) > site_.token;
            const bool constructs = is_identifier(file_, i) && is_identifier(file_, i + 1) && !is_plain_type(word);
            if ((is_assignment(word) && !initialises) || word == ">>" || constructs ||
                (calls && !runs_later && !only_prints(file_.spelling(i - 1))) ||
                !std::ranges::all_of(site_.code.definitions(file_, word), is_number)) {
                return false;
            }
        }
        return true;
    }

private:
    static bool is_number(DirectiveRef definition) {
        const Macro macro = macro_of(*definition.file, definition.directive());
        return std::ranges::none_of(macro.body, [](const MacroToken& token) {
            return token.kind == TokenKind::identifier || is_assignment(token.text);
        });
    }

    bool is_variable(std::size_t token) const {
        return is_identifier(file_, token) && file_.tokens()[token].directive == no_index &&
               (!is_one_of(file_.spelling(token - 1), {".", "->"}) || file_.spelling(token - 2) == "this");
    }

    /// Where the function declares `name` as a parameter or an automatic variable that is no pointer or reference.
    std::size_t declaration_of(std::string_view name) const {
        for (std::size_t i = call_; i-- > function_.first;) {
            const std::size_t open = file_.spelling(i) == name ? enclosing_bracket(file_, i) : no_index;
            if (open == no_index) {
                continue;
            }
            const bool is_block = file_.spelling(open) == "{";
            std::size_t block = is_block ? open : file_.matching_bracket(open) + 1;
            block += is_one_of(file_.spelling(block), {"const", "noexcept", "override"}) ? 1 : 0;
            const std::size_t first = is_block ? statement_start(file_, i) : open + 1;
            const bool is_listed = is_block && file_.spelling(i - 1) == "," && is_identifier(file_, first + 1);
            if (file_.spelling(block) != "{" || file_.matching_bracket(block) < call_) {
                continue;
            }
            if (is_one_of(file_.spelling(i - 1), {"&", "&&"}) && is_identifier(file_, i - 2)) {
                break;
            }
            if (is_identifier(file_, i - 1) || is_listed) {
                const std::string head = file_.joined(first, i);
                return contains(head, "static") || contains(head, "extern") || contains(head, "thread") ? no_index : i;
            }
        }
        return no_index;
    }

    bool macro_names(std::string_view macro, std::string_view name, std::set<std::string_view>& seen) const {
        const auto names_it = [&](DirectiveRef definition) {
            const Macro parsed = macro_of(*definition.file, definition.directive());
            return std::ranges::any_of(parsed.body, [&](const MacroToken& token) {
                return token.kind == TokenKind::identifier && parsed.parameter(token.text) == no_index &&
                       (token.text == name || macro_names(token.text, name, seen));
            });
        };
        return seen.insert(macro).second && std::ranges::any_of(site_.code.definitions(file_, macro), names_it);
    }

    Access worst_access(std::string_view name, TokenRange range) const {
        Access worst = Access::read;
        std::set<std::string_view> seen;
        for (std::size_t i = range.first; i < range.end; ++i) {
            const bool captures = file_.spelling(i) == "&" && file_.spelling(i - 1) == "[";
            if (captures || (is_variable(i) && macro_names(file_.spelling(i), name, seen))) {
                return Access::escape;
            }
            if (file_.spelling(i) != name || !is_variable(i)) {
                continue;
            }
            std::size_t end = i + 1;
            while (is_one_of(file_.spelling(end), {".", "->", "["}) && end < file_.tokens().size() - 2) {
                end = file_.spelling(end) == "[" ? std::min(file_.matching_bracket(end), range.end + end) + 1 : end + 2;
            }
            const std::size_t member = i + object_.end - object_.first + 1;
            const bool is_other_member = member < end && squeezed(file_, {i, member - 1}) == squeezed(file_, object_) &&
                                         file_.spelling(member) != file_.spelling(site_.token) &&
                                         !file_.has({call_, code_.first}, {file_.spelling(member)});
            worst = std::max(worst, is_other_member || end == site_.token + 1 ? Access::read : access_of({i, end}));
        }
        return worst;
    }

    /// The SDK's functions keep no pointer to an argument, and take none by reference.
    bool is_sdk_function(std::string_view name) const {
        return std::ranges::count(site_.code.sdk_declarations(name), EntityKind::function, &Declaration::kind) > 0;
    }

    Access access_of(TokenRange value) const {
        const std::string_view before = file_.spelling(value.first - 1);
        const std::string_view after = file_.spelling(value.end);
        const std::size_t open = enclosing_bracket(file_, value.first);
        const std::string_view callee = file_.spelling(open) == "(" ? file_.spelling(open - 1) : "";
        if (is_assignment(after) || is_one_of(before, {"++", "--", ">>"}) || is_identifier(file_, value.first - 1)) {
            return Access::write;
        }
        if (before == "&") {
            return is_sdk_function(callee) ? Access::write : Access::escape;
        }
        if (after == "(") {
            return Access::escape;
        }
        const auto computes = [](std::string_view token) { return precedence_of(token) > 0; };
        if (computes(before) || computes(after) || after == "?" || is_one_of(before, {"!", "~", "[", "return"})) {
            return Access::read;
        }
        if (is_assignment(before) || before == ")") {
            const bool binds = is_one_of(file_.spelling(value.first - (before == ")" ? 2 : 3)), {"&", "&&"});
            return binds ? Access::escape : Access::read;
        }
        if (before == "(" && after == ")" && !is_identifier(file_, open - 1) && callee != ">") {
            return is_one_of(callee, {"if", "while", "switch", "sizeof"}) ? Access::read
                                                                          : access_of({open, value.end + 1});
        }
        const bool is_macro = looks_like_macro(callee) || !site_.code.definitions(file_, callee).empty();
        const bool by_value = is_sdk_function(callee) || contains(callee, "printf") || (is_c(file_) && !is_macro);
        return by_value ? Access::read : Access::escape;
    }

    const BrokenUse& site_;
    const SourceFile& file_;
    TokenRange object_;
    std::size_t call_;
    TokenRange function_;
    TokenRange code_;
    bool repeats_ = false;
};

/// Whether the token is in an argument of `assert`, or of a macro of the project's that can leave an argument out.
bool may_be_dropped(const BrokenUse& site, std::size_t token, std::size_t first) {
    const auto drops = [](const DirectiveRef& definition) {
        const Macro macro = macro_of(*definition.file, definition.directive());
        const auto has = [&](std::string_view name) {
            return std::ranges::count(macro.body, name, &MacroToken::text) > 0;
        };
        return !std::ranges::all_of(macro.parameters, has) || has("assert");
    };
    for (std::size_t open = token; open-- > first + 1;) {
        const std::string_view name = site.file.spelling(open - 1);
        if (site.file.spelling(open) == "(" && site.file.matching_bracket(open) > token &&
            (name == "assert" || std::ranges::any_of(site.code.definitions(site.file, name), drops))) {
            return true;
        }
    }
    return false;
}

} // namespace

std::optional<TokenRange> filled_from(const BrokenUse& site, TokenRange object, std::string_view function) {
    const SourceFile& file = site.file;
    const bool by_pointer = file.spelling(object.end) == "->";
    const std::string pointer = (by_pointer ? "" : "&") + squeezed(file, object);
    const std::size_t first = function_around(file, site.token).first;
    for (std::size_t call = site.token; call-- > first && !site.in_macro_body();) {
        const std::optional<std::vector<TokenRange>> arguments =
            file.spelling(call) == function ? arguments_of(file, call) : std::nullopt;
        if (!arguments || arguments->size() != 2 || squeezed(file, arguments->front()) != pointer) {
            continue;
        }
        if (file.tokens()[call].directive != no_index || !dominates(file, call, site.token) || !is_pure(file, object) ||
            !is_pure(file, arguments->back()) || may_be_dropped(site, call, first)) {
            break;
        }
        const Interval interval(site, object, call);
        const bool holds =
            interval.keeps(arguments->back()) && interval.keeps(object) && (!by_pointer || interval.is_quiet());
        return holds ? std::optional(arguments->back()) : std::nullopt;
    }
    return std::nullopt;
}

} // namespace gpucompat::fix
