#include "judge/guards/declarations.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

enum class Scope { open, record, enumeration, initialiser, body, parameters, arguments };

/// A name among tokens that hold no directive.
class Mention {
public:
    Mention(const SourceFile& code, std::size_t at) : code_(code), at_(at), opener_(enclosing_bracket(code, at)) {}

    Scope scope() const {
        if (word(opener_) == "(" || word(opener_) == "[") {
            const Scope outer = Mention(code_, opener_).brace_scope();
            return outer == Scope::open || outer == Scope::record ? Scope::parameters : Scope::arguments;
        }
        return brace_scope();
    }

    /// Whether the record around it has that name, or gets it from a typedef.
    bool is_in_record(std::string_view name) const {
        return brace_scope() == Scope::record &&
               (head_has(opener_, {name}) || word(code_.matching_bracket(opener_) + 1) == name);
    }

    bool is_declaration() const {
        const std::string_view before = word(at_ - 1);
        const std::string_view after = word(at_ + 1);
        if (before == "*" && word(at_ - 2) == "(" && after == ")") {
            return is_one_of(word(at_ + 2), {"(", "["});
        }
        const Scope where = scope();
        if (where == Scope::enumeration) {
            return before == "{" || before == ",";
        }
        if (is_one_of(before, {"struct", "class", "union", "enum", "namespace"})) {
            return is_one_of(after, {"{", ":", ";", "=", "::", "final"});
        }
        if (where == Scope::initialiser || where == Scope::arguments ||
            (!is_one_of(after, {"(", ";", "=", ",", "[", "{", ":", ")", ""}) && !after.starts_with("__attribute"))) {
            return false;
        }
        if (is_one_of(before, {"", ";", "{", "}", ":"}) && after == "(") {
            return is_in_record(word(at_));
        }
        return follows_type(where);
    }

private:
    std::string_view word(std::size_t index) const { return code_.spelling(index); }

    bool head_has(std::size_t end, std::initializer_list<std::string_view> words) const {
        return code_.has({statement_around(code_, end).first, end}, words);
    }

    Scope brace_scope() const {
        const std::string_view last = word(opener_ - 1);
        if (opener_ == no_index || head_has(opener_, {"namespace"}) || last.starts_with('"')) {
            return Scope::open;
        }
        if (word(opener_) != "{" || is_one_of(last, {"=", ",", "(", "return"})) {
            return Scope::initialiser;
        }
        if (is_one_of(last, {")", "const", "noexcept", "override"}) || head_has(opener_, {"->"})) {
            return Scope::body;
        }
        if (head_has(opener_, {"enum"})) {
            return Scope::enumeration;
        }
        return head_has(opener_, {"struct", "class", "union"}) ? Scope::record : Scope::body;
    }

    bool follows_type(Scope where) const {
        const std::string_view before = word(at_ - 1);
        const std::string_view after = word(at_ + 1);
        if (before == "::") {
            return after == ";" && head_has(at_, {"using"}) && !head_has(at_, {"=", "namespace"});
        }
        if (before == "}" || before == "," || (before == "*" && word(at_ - 2) == ",")) {
            return where != Scope::parameters && is_one_of(after, {";", ",", "=", "["}) &&
                   (before != "}" || after != "=");
        }
        if (is_one_of(before, {"*", "&", "&&", ">", ">>", "...", ")", "]"})) {
            return (where == Scope::parameters || head_has(at_, {"template"}) || !head_has(at_, {"="})) &&
                   (where != Scope::body || !head_has(at_, {"return", "(", "<<", "+=", "-="}));
        }
        return at_ > 0 && code_.tokens()[at_ - 1].kind == TokenKind::identifier &&
               !is_one_of(before, {"return", "else", "case", "new", "delete", "throw", "goto", "sizeof", "do", "and",
                                   "or", "not", "public", "private", "protected"});
    }

    const SourceFile& code_;
    std::size_t at_;
    std::size_t opener_;
};

class DeclarationFinder {
public:
    DeclarationFinder(Scenarios& scenarios, const Replay& replay, std::string_view symbol, TokenRef use)
        : scenarios_(scenarios), replay_(replay), symbol_(symbol), name_(unqualified(symbol)),
          record_(unqualified(symbol.substr(0, std::max(symbol.size(), name_.size() + 2) - name_.size() - 2))),
          use_(use) {}

    std::vector<TokenRef> run(std::span<const CodeRange> skipped) {
        for (const CodeRange& range : skipped) {
            if (const DirectiveRef line = range.start().directive_ref()) {
                search_directive(line);
                continue;
            }
            for (std::size_t i = range.first; i < range.end; ++i) {
                if (range.file->spelling(i) == name_) {
                    search_code({range.file, i});
                } else if (range.file->tokens()[i].kind == TokenKind::identifier) {
                    search_macro_call({range.file, i});
                }
            }
        }
        return in_record_.empty() ? std::move(found_) : std::move(in_record_);
    }

private:
    /// Whether the use comes before the end of the block, or of the function with those parameters.
    bool is_visible(TokenRef local, Scope scope) const {
        if (local.file != use_.file || local.token > use_.token || !record_.empty()) {
            return false;
        }
        int depth = scope == Scope::parameters ? 0 : 1;
        for (std::size_t i = local.token; i < use_.token; ++i) {
            const std::string_view word = replay_.is_active({local.file, i}) ? local.file->spelling(i) : "";
            depth += word == "{" ? 1 : word == "}" ? -1 : 0;
            if (depth == 0 && (word == "}" || word == ";")) {
                return false;
            }
        }
        return true;
    }

    void search_code(TokenRef site) {
        const SourceFile code("",
                              live_text(*site.file, [&](std::size_t i) { return replay_.is_active({site.file, i}); }));
        const std::size_t at = code.token_at(site.offset());
        const Mention mention(code, at);
        const Scope scope = mention.scope();
        const bool is_local = scope == Scope::body || (scope == Scope::parameters &&
                                                       (code.spelling(at - 1) != "*" || code.spelling(at - 2) != "("));
        if (mention.is_declaration() && (!is_local || is_visible(site, scope))) {
            (!record_.empty() && mention.is_in_record(record_) ? in_record_ : found_).push_back(site);
        }
    }

    bool declares_name(const MacroTokens& tokens) const {
        const SourceFile code("", fmt::format("{}", fmt::join(std::views::transform(tokens, &MacroToken::text), " ")));
        for (std::size_t i = 0; i < code.tokens().size(); ++i) {
            if (code.spelling(i) == name_ && Mention(code, i).is_declaration() &&
                Mention(code, i).scope() != Scope::body) {
                return true;
            }
        }
        return false;
    }

    void search_macro_call(TokenRef site) {
        const MacroLookup lookup = replay_.macros_at(replay_.time_at(site));
        const Macro* const macro = lookup(site.spelling());
        const std::size_t last = macro != nullptr && macro->form == MacroForm::function
                                     ? site.file->matching_bracket(site.token + 1)
                                     : site.token;
        if (macro != nullptr && last != no_index && last >= site.token &&
            declares_name(expand_macros(macro_tokens(*site.file, site.token, last + 1), lookup).tokens)) {
            found_.push_back(site);
        }
    }

    bool header_declares_name(std::string_view spelled) const {
        const History& history = scenarios_.context().rules.history;
        const std::string_view stem = spelled.substr(0, spelled.rfind('.'));
        if (std::ranges::any_of(history.declarations(symbol_),
                                [&](const Declaration& one) { return one.header.starts_with(stem); })) {
            return true;
        }
        const SourceFile* const header = record_.empty() ? scenarios_.text().sdk_header(spelled) : nullptr;
        return header != nullptr && std::ranges::find(header->tokens(), name_, &Token::text) != header->tokens().end();
    }

    void search_directive(DirectiveRef line) {
        const Directive& directive = line.directive();
        if (directive.name == "include" && scenarios_.text().guess_header(line) == nullptr && !line.header().empty() &&
            header_declares_name(line.header())) {
            found_.push_back(first_token_of(line));
        }
        if (directive.name != "define" || line.subject().empty()) {
            return;
        }
        const Macro& macro = scenarios_.text().macro(line);
        bool lists_name = false; // As in `#define KINDS(X) X(first) X(second)`.
        for (std::size_t i = 2; i < macro.body.size(); ++i) {
            lists_name = lists_name || (macro.body[i].text == name_ && macro.body[i - 1].text == "(" &&
                                        macro.parameter(macro.body[i - 2].text) != no_index);
        }
        if (line.subject() == name_ ||
            (macro.parameter(name_) == no_index && (lists_name || declares_name(macro.body)))) {
            found_.push_back({line.file, directive.first_token});
        }
    }

    Scenarios& scenarios_;
    const Replay& replay_;
    std::string_view symbol_;
    std::string_view name_;
    std::string_view record_;
    TokenRef use_;
    std::vector<TokenRef> found_;
    std::vector<TokenRef> in_record_;
};

} // namespace

std::vector<TokenRef> skipped_declarations(Scenarios& scenarios, const Replay& replay,
                                           std::span<const CodeRange> skipped, std::string_view symbol, TokenRef use) {
    return DeclarationFinder(scenarios, replay, symbol, use).run(skipped);
}

} // namespace gpucompat
