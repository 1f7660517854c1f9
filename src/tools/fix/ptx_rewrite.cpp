#include "base/syntax/text.h"
#include "tools/fix/rewrites.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// An asm statement with operands, as it is written.
struct AsmStatement {
    std::string code;                 ///< With blanks for escapes, and `?` for what a macro supplies.
    std::vector<std::size_t> offsets; ///< Of each letter of `code`, in the file.
    std::size_t operands = 0;
    TextEdit after_inputs; ///< Where one more input goes, and what must precede it.

    void add_code(const Token& token) {
        const bool is_plain = token.text.starts_with('"');
        const std::string_view text = is_plain ? token.text.substr(1, token.text.size() - 2) : "?";
        for (std::size_t i = 0; i < text.size(); ++i) {
            offsets.push_back(token.offset + 1 + i);
            code += text[i] != '\\' ? text[i] : text.substr(++i, 1) == "n" ? '\n' : ' ';
        }
    }
};

/// Nothing if a macro or a directive hides how many operands there are.
std::optional<AsmStatement> asm_statement(const SourceFile& file, std::size_t keyword) {
    const std::size_t open = keyword + (contains(file.spelling(keyword + 1), "volatile") ? 2 : 1);
    const std::size_t close = file.spelling(open) == "(" ? file.matching_bracket(open) : no_index;
    AsmStatement statement;
    std::size_t colons = 0;
    for (std::size_t i = open + 1; close != no_index && i < close && colons < 3; ++i) {
        const Token& token = file.tokens()[i];
        if (token.directive != file.tokens()[keyword].directive) {
            return std::nullopt;
        }
        if (is_one_of(token.text, {":", "::"})) {
            if (colons < 2) {
                const std::size_t at = token.offset + 2 - colons;
                statement.after_inputs = {std::min(at, token.end()), std::min(at, token.end()), " "};
            }
            colons += token.text.size();
        } else if (colons == 0) {
            statement.add_code(token);
        } else if (token.kind == TokenKind::string && file.spelling(i + 1) == "(") {
            i = std::min(file.matching_bracket(i + 1), close);
            ++statement.operands;
            statement.after_inputs = {file.tokens()[i].end(), file.tokens()[i].end(), colons == 1 ? " : " : ", "};
        } else if (token.text != ",") {
            return std::nullopt;
        }
    }
    return statement.operands > 0 ? std::optional(statement) : std::nullopt;
}

/// Gives each of the rule's instructions that lacks the qualifier that qualifier, and the new operand last.
std::vector<TextEdit> qualify_instructions(const AsmStatement& statement, const Rewrite& rewrite) {
    constexpr std::string_view blanks = " \t\n{};";
    const std::string qualifier = '.' + rewrite.setting("qualifier");
    const std::string& code = statement.code;
    std::vector<TextEdit> edits;
    for (std::size_t at = code.find_first_not_of(blanks); at < code.size(); at = code.find_first_not_of(blanks, at)) {
        const std::size_t end = code.compare(at, 2, "//") == 0 ? code.find('\n', at) : code.find_first_of(blanks, at);
        const std::string word = code.substr(at, end - at);
        if (names_symbol(rewrite.symbols, word) && contains(word, ".") && !contains(word, qualifier)) {
            const std::size_t semicolon = code.find(';', at + 1);
            if (semicolon == std::string::npos) {
                return {};
            }
            const std::size_t dot = statement.offsets[code.find('.', at)];
            const std::size_t last = statement.offsets[semicolon];
            edits.push_back({dot, dot, qualifier});
            edits.push_back({last, last, fmt::format(", %{}", statement.operands)});
        }
        at = end;
    }
    return edits;
}

/// The asm keywords that `token` is, or that the macro there expands to.
void find_asm(const BrokenUse& site, TokenRef at, std::set<std::string_view>& seen, std::vector<TokenRef>& found) {
    if (is_one_of(at.spelling(), {"asm", "__asm", "__asm__"})) {
        found.push_back(at);
    } else if (is_identifier(*at.file, at.token) && seen.insert(at.spelling()).second) {
        for (const DirectiveRef definition : site.code.definitions(site.file, at.spelling())) {
            for (std::size_t i = definition.directive().first_token + 1; i < definition.directive().end_token; ++i) {
                find_asm(site, {definition.file, i}, seen, found);
            }
        }
    }
}

} // namespace

Proposals add_ptx_operand(const BrokenUse& site, const Rewrite& rewrite) {
    std::set<std::string_view> seen;
    std::vector<TokenRef> keywords;
    find_asm(site, {&site.file, site.token}, seen, keywords);
    Proposals whole;
    for (const TokenRef keyword : keywords) {
        const std::optional<AsmStatement> statement = asm_statement(*keyword.file, keyword.token);
        std::vector<TextEdit> edits = statement ? qualify_instructions(*statement, rewrite) : std::vector<TextEdit>();
        if (statement && !edits.empty()) {
            edits.push_back(statement->after_inputs);
            edits.back().text += rewrite.setting("operand");
            add_part(whole, {keyword.file, keyword.offset(), std::move(edits), {}, rewrite.caveat});
        }
    }
    return whole;
}

} // namespace gpucompat::fix
