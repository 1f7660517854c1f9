#include "judge/sharing/constants.h"
#include "base/syntax/arguments.h"
#include "base/syntax/text.h"

namespace gpucompat {
namespace {

/// How far back the head of a function or an enumeration is looked for.
constexpr std::size_t farthest_head = 2000;

bool asks_for_constant(std::string_view word) {
    return is_one_of(word, {"static_assert", "_Static_assert", "constexpr", "consteval", "constinit", "template",
                            "using", "typedef", "case", "enum", "alignas", "_Alignas", "requires", "decltype",
                            "noexcept", "__attribute__", "__align__", "__launch_bounds__", "__builtin_choose_expr"});
}

/// Whether the token is in the body of an enumeration or a constexpr function, or is a bit-field's width.
bool is_in_constant_body(const SourceFile& file, std::size_t token) {
    int depth = 0;
    for (std::size_t i = token - 1; i < token && token - i < farthest_head; --i) {
        depth += file.spelling(i) == "}" ? 1 : file.spelling(i) == "{" ? -1 : 0;
        if (depth >= 0) {
            continue;
        }
        depth = 0;
        const TokenRange head = statement_around(file, i);
        for (std::size_t word = head.first; word < i; ++word) {
            if (is_one_of(file.spelling(word), {"enum", "consteval"}) ||
                (file.spelling(word) == "constexpr" && file.spelling(word - 1) != "if")) {
                return true;
            }
        }
    }
    return false;
}

/// The macro, or the `const` variable, whose value the token is part of. Empty if there is none.
std::string_view holder_of(TokenRef at) {
    if (const DirectiveRef line = at.directive_ref()) {
        return line.subject();
    }
    bool is_const = false;
    std::string_view name;
    for (std::size_t i = at.statement().first; i < at.token; ++i) {
        is_const = is_const || at.file->spelling(i) == "const";
        name = is_const && is_one_of(at.file->spelling(i), {"=", "{"}) ? at.file->spelling(i - 1) : name;
    }
    return name;
}

} // namespace

ConstantExpressions::ConstantExpressions(const Context& context) {
    for (const SourceFile* const file : context.sources.find_all(context.facts.project_files)) {
        for (std::size_t i = 0; i < file->tokens().size(); ++i) {
            const TokenRef at = {file, i};
            const DirectiveRef line = at.directive_ref();
            if ((line && (line.directive().name != "define" || i <= line.directive().first_token)) ||
                !context.is_active(file->path(), at.offset())) {
                continue;
            }
            if (file->tokens()[i].kind == TokenKind::identifier) {
                names_.push_back(at);
            }
            if (line && (asks_for_constant(at.spelling()) || at.spelling() == "[" || macros_.contains(at.spelling()))) {
                macros_.insert(line.subject());
            }
        }
    }
}

bool ConstantExpressions::may_hold(const SourceFile& file, std::size_t token) const {
    const TokenRange statement = statement_around(file, token);
    bool is_conditional = false;
    for (std::size_t i = statement.first; i < token; ++i) {
        const std::string_view word = file.spelling(i);
        const std::size_t end = word == "["                  ? file.matching_bracket(i)
                                : is_identifier(file, i - 1) ? closing_angle(file, i)
                                                             : no_index;
        is_conditional = is_conditional || word == "?";
        if (asks_for_constant(word) || macros_.contains(word) || (end != no_index && end > token) ||
            (word == ":" && !is_conditional)) {
            return true;
        }
    }
    return is_in_constant_body(file, token);
}

bool ConstantExpressions::depend_on(const std::function<bool(TokenRef)>& is_source) const {
    std::set<std::string_view> holders;
    for (std::size_t known = no_index; known != holders.size();) {
        known = holders.size();
        for (const TokenRef at : names_) {
            if (!is_source(at) && !holders.contains(at.spelling())) {
                continue;
            }
            if (may_hold(*at.file, at.token)) {
                return true;
            }
            holders.insert(holder_of(at));
        }
    }
    return false;
}

} // namespace gpucompat
