#include "tools/fix/layout.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpucompat::fix {
namespace {

std::size_t line_start(const SourceFile& file, std::size_t offset) {
    return file.offset_of(file.line_of(offset), 1);
}

bool is_in_comment(const SourceFile& file, std::size_t offset) {
    const auto comment = std::ranges::upper_bound(file.comments(), offset, {}, &Token::end);
    return comment != file.comments().end() && comment->offset < offset;
}

/// The start of the next line, if only comments that end on this one come between `token` and it.
std::optional<std::size_t> line_after(const SourceFile& file, std::size_t token) {
    const std::size_t next = file.offset_of(file.line_of(file.tokens()[token].end()) + 1, 1);
    const bool followed = token + 1 < file.tokens().size() && file.tokens()[token + 1].offset < next;
    return followed || is_in_comment(file, next) ? std::nullopt : std::optional(next);
}

/// Whether the braces that `open` starts are a function's or a namespace's, and so need no `;`.
bool is_body(const SourceFile& file, std::size_t open) {
    const std::size_t start = statement_start(file, open);
    bool has_parameters = false;
    for (std::size_t i = start; i < open; ++i) {
        if (file.spelling(i) == "namespace") {
            return true;
        }
        if (file.spelling(i) == "=" && file.spelling(i - 1) != "operator" && enclosing_bracket(file, i) == no_index) {
            return false;
        }
        has_parameters = has_parameters || file.spelling(i) == "(";
    }
    return has_parameters && !is_one_of(file.spelling(start), {"struct", "class", "union", "enum", "typedef"});
}

/// Past `if (...)`, `else` and labels, to the statement that they control.
std::size_t controlled_statement(const SourceFile& file, std::size_t first) {
    while (first < file.tokens().size()) {
        const std::string_view word = file.spelling(first);
        if (is_one_of(word, {"if", "for", "while", "switch"})) {
            const std::size_t open = first + (file.spelling(first + 1) == "constexpr" ? 2 : 1);
            first = std::min(file.matching_bracket(open), no_index - 1) + 1;
        } else if (is_one_of(word, {"else", "do"})) {
            ++first;
        } else if (word == "case" || file.spelling(first + 1) == ":") {
            first = std::min(file.find({first, file.tokens().size()}, {":"}) + 1, file.tokens().size());
        } else {
            break;
        }
    }
    return first;
}

} // namespace

std::vector<BranchPath> open_branches(const SourceFile& file, std::size_t offset) {
    const IfTree tree(file);
    const auto next = std::ranges::lower_bound(file.directives(), offset, {}, &Directive::end);
    std::vector<BranchPath> open;
    for (std::size_t branch = tree.open_after(static_cast<std::size_t>(next - file.directives().begin()) - 1);
         branch != no_index; branch = tree.around(branch)) {
        open.insert(open.begin(), tree.branches_up_to(branch));
    }
    return open;
}

std::string branch_condition(const SourceFile& file, const BranchPath& branch) {
    std::vector<std::string> terms;
    for (const std::size_t directive : branch) {
        if (directive != branch.back()) {
            terms.push_back(fmt::format("!({})", condition_text(file, file.directives()[directive])));
        } else if (file.directives()[directive].name != "else") {
            terms.push_back(condition_text(file, file.directives()[directive]));
        }
    }
    return conjunction(terms);
}

std::vector<Gap> gaps_before(const SourceFile& file, std::size_t offset) {
    const std::vector<Token>& tokens = file.tokens();
    const std::size_t first_line = line_start(file, tokens.front().offset);
    std::vector<Gap> gaps = {{is_in_comment(file, first_line) ? file.offset_of(1, 1) : first_line}};
    std::vector<std::size_t> open; // Brackets, but for the brace of `extern "C"`.
    const IfTree tree(file);
    std::map<std::size_t, std::vector<std::size_t>> open_at_if;
    bool between = true;
    for (std::size_t i = 0; i < tokens.size() && tokens[i].offset < offset; ++i) {
        const std::string_view token = tokens[i].text;
        if (tokens[i].directive != no_index) {
            const Directive& directive = file.directives()[tokens[i].directive];
            // Each branch may open the same brace.
            if (tree.opens_branch(tokens[i].directive)) {
                open = open_at_if.try_emplace(tree.group_of(tokens[i].directive), open).first->second;
            }
            const bool binds_next = directive.name == "pragma" && file.spelling(directive.first_token) != "once";
            if (between && !binds_next && directive.end < offset) {
                gaps.push_back({directive.end + 1, directive.name == "include" ? tokens[i].directive : no_index});
            }
            i = directive.end_token - 1;
            continue;
        }
        between = open.empty() && (is_one_of(token, {";", "}"}) || (token == "{" && file.spelling(i - 2) == "extern"));
        if (!between && is_one_of(token, {"(", "[", "{"})) {
            open.push_back(i);
        } else if (!open.empty() && is_one_of(token, {")", "]", "}"})) {
            between = open.size() == 1 && token == "}" && is_body(file, open.back());
            open.pop_back();
        }
        if (const std::optional<std::size_t> next = between ? line_after(file, i) : std::nullopt) {
            gaps.push_back({*next});
        }
    }
    return gaps;
}

std::size_t statement_start(const SourceFile& file, std::size_t token) {
    for (std::size_t open = enclosing_bracket(file, token); open != no_index && file.spelling(open) != "{";
         open = enclosing_bracket(file, open)) {
        token = open;
    }
    while (token > 0 && file.tokens()[token - 1].directive == no_index &&
           !is_one_of(file.spelling(token - 1), {";", "{", "}"})) {
        --token;
        if (is_one_of(file.spelling(token), {")", "]"})) {
            token = std::min(token, file.matching_bracket(token));
        }
    }
    return token;
}

std::optional<TokenRange> whole_statement(const SourceFile& file, std::size_t token) {
    const std::size_t first = statement_start(file, token);
    for (std::size_t i = first; i < file.tokens().size(); ++i) {
        const std::string_view here = file.spelling(i);
        i = is_one_of(here, {"(", "[", "{"}) ? file.matching_bracket(i) : i;
        if (i == no_index || file.tokens()[i].directive != no_index || here == "}") {
            break;
        }
        const bool goes_on = file.spelling(i + 1) == "else" ||
                             (here == "{" && is_one_of(file.spelling(i + 1), {";", ",", ")", ".", "(", "catch"}));
        if (is_one_of(here, {";", "{"}) && !goes_on) {
            return TokenRange{first, i + 1};
        }
    }
    return std::nullopt;
}

std::optional<TokenRange> simple_statement(const SourceFile& file, std::size_t token) {
    const std::size_t first = controlled_statement(file, statement_start(file, token));
    for (std::size_t i = first; first <= token && i < file.tokens().size(); ++i) {
        if (file.tokens()[i].directive != no_index || is_one_of(file.spelling(i), {"{", "}"})) {
            break;
        }
        if (file.spelling(i) == ";") {
            return TokenRange{first, i + 1};
        }
    }
    return std::nullopt;
}

TokenRange function_around(const SourceFile& file, std::size_t token) {
    TokenRange function = {token, token + 1};
    for (std::size_t open = enclosing_bracket(file, token); open != no_index; open = enclosing_bracket(file, open)) {
        const std::size_t first = statement_start(file, open);
        if (file.spelling(open) == "{" && file.spelling(first) != "namespace" && is_body(file, open)) {
            function = {first, std::min(file.matching_bracket(open), file.tokens().size() - 1) + 1};
        }
    }
    return function;
}

Lines whole_lines(const SourceFile& file, std::size_t first, std::size_t last) {
    return {line_start(file, first), file.offset_of(file.line_of(last) + 1, 1)};
}

std::optional<Lines> guardable_lines(const SourceFile& file, TokenRange range) {
    for (std::size_t open = range.first; open != no_index; open = enclosing_bracket(file, open)) {
        if (file.tokens()[open].directive != no_index || (open != range.first && file.spelling(open) == "(")) {
            return std::nullopt;
        }
    }
    const std::size_t begin = line_start(file, begin_of(file, range));
    const std::optional<std::size_t> end = line_after(file, range.end - 1);
    if (!end || is_in_comment(file, begin) || (range.first > 0 && file.tokens()[range.first - 1].end() > begin)) {
        return std::nullopt;
    }
    return Lines{begin, *end};
}

} // namespace gpucompat::fix
