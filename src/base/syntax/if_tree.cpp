#include "base/syntax/if_tree.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {

IfTree::IfTree(const SourceFile& file) : file_(file), entries_(file.directives().size()) {
    std::size_t open = no_index;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const std::string_view name = file.directives()[i].name;
        const bool continues = open != no_index && (name == "else" || name.starts_with("elif"));
        const std::size_t group = continues ? entries_[open].group : i;
        if (continues || (open != no_index && name == "endif")) {
            entries_[open].end = i;
            entries_[i].ended = open;
            open = entries_[open].around;
        }
        entries_[i].around = open;
        if (continues || name == "if" || name == "ifdef" || name == "ifndef") {
            entries_[i].group = group;
            entries_[i].end = entries_.size();
            open = i;
        }
    }
}

std::size_t IfTree::before_token(std::size_t token) const {
    const std::vector<Directive>& directives = file_.directives();
    const auto after = std::ranges::upper_bound(directives, token, {}, &Directive::end_token);
    return after == directives.begin() ? no_index : static_cast<std::size_t>(after - directives.begin()) - 1;
}

std::size_t IfTree::around_token(std::size_t token) const {
    if (const std::size_t own = file_.tokens()[token].directive; own != no_index) {
        return around(own);
    }
    return open_after(before_token(token));
}

std::vector<std::size_t> IfTree::branches_up_to(std::size_t branch) const {
    std::vector<std::size_t> branches;
    for (std::size_t i = group_of(branch); i <= branch; i = end_of(i)) {
        branches.push_back(i);
    }
    return branches;
}

bool IfTree::defines_own_macro(std::size_t branch) const {
    if (branch + 1 >= entries_.size() || file_.directives()[branch + 1].name != "define") {
        return false;
    }
    const Directive& own = file_.directives()[branch];
    const std::string_view defined = subject_of(file_, file_.directives()[branch + 1]);
    const std::size_t count = own.end_token - own.first_token;
    if (own.name == "ifndef") {
        return file_.spelling(own.first_token) == defined;
    }
    return (count == 3 || count == 5) && file_.spelling(own.first_token) == "!" &&
           file_.spelling(own.first_token + (count == 3 ? 2 : 3)) == defined;
}

void IfTree::walk(const std::function<bool(std::size_t)>& decide,
                  const std::function<void(std::size_t)>& carry_out) const {
    bool seeks_branch = false; // The group so far has no taken branch.
    for (std::size_t i = 0; i < entries_.size();) {
        if (!opens_branch(i)) {
            carry_out(i++);
            seeks_branch = false;
        } else if (group_of(i) != i && !seeks_branch) {
            i = end_of(i);
        } else {
            seeks_branch = !decide(i);
            i = seeks_branch ? end_of(i) : i + 1;
        }
    }
}

std::string_view subject_of(const SourceFile& file, const Directive& directive) {
    return directive.first_token < directive.end_token ? file.spelling(directive.first_token) : "";
}

std::string_view header_named_by(const SourceFile& file, const Directive& directive) {
    const std::string_view subject = subject_of(file, directive);
    const bool is_named = (directive.name.starts_with("include") || directive.name == "import") && subject.size() > 2 &&
                          (subject[0] == '<' || subject[0] == '"');
    return is_named ? subject.substr(1, subject.size() - 2) : "";
}

std::string condition_text(const SourceFile& file, const Directive& directive) {
    std::string text = file.joined(directive.first_token, directive.end_token);
    if (directive.name.ends_with("def")) {
        text = (directive.name.ends_with("ndef") ? "!defined(" : "defined(") + text + ')';
    }
    return text;
}

MacroTokens as_condition(const Directive& directive, MacroTokens operands) {
    if (directive.name.ends_with("def") && !operands.empty()) {
        operands = {{.kind = TokenKind::identifier, .text = "defined"}, operands.front()};
        if (directive.name.ends_with("ndef")) {
            operands.insert(operands.begin(), {.text = "!"});
        }
    }
    return operands;
}

MacroForm form_of(const SourceFile& file, const Directive& definition) {
    const std::vector<Token>& tokens = file.tokens();
    const std::size_t next = definition.first_token + 1;
    return next < definition.end_token && tokens[next].text == "(" && tokens[next].offset == tokens[next - 1].end()
               ? MacroForm::function
               : MacroForm::object;
}

Macro macro_of(const SourceFile& file, const Directive& definition) {
    return parse_macro(macro_tokens(file, definition.first_token + 1, definition.end_token), form_of(file, definition));
}

std::string conjunction(std::vector<std::string> conditions) {
    for (std::string& term : conditions) {
        if (conditions.size() > 1 && (contains(term, "||") || contains(term, "?") || contains(term, " or "))) {
            term = '(' + std::move(term) + ')';
        }
    }
    return join(conditions, " && ");
}

} // namespace gpucompat
