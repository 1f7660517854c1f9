#include "base/syntax/macro.h"

#include "base/syntax/lexer.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// Comments are never among the tokens, so their kind is free to mark where a macro's body ends.
constexpr TokenKind end_of_body = TokenKind::comment;

class Expander {
public:
    explicit Expander(const MacroLookup& lookup) : lookup_(lookup) {}

    Expansion run(std::span<const MacroToken> tokens) {
        result_.tokens = expand(tokens, 0);
        return std::move(result_);
    }

private:
    /// Tokens still to be read, the next one last.
    using Pending = MacroTokens;

    bool spend(std::size_t tokens) {
        spent_ += tokens;
        result_.is_complete = result_.is_complete && spent_ <= max_expansion_tokens;
        return result_.is_complete;
    }

    std::string_view peek(Pending& pending) {
        while (!pending.empty() && pending.back().kind == end_of_body) {
            pending.pop_back();
            open_.pop_back();
        }
        return pending.empty() ? std::string_view() : pending.back().text;
    }

    std::optional<MacroToken> take(Pending& pending) {
        if (peek(pending).empty()) {
            return std::nullopt;
        }
        MacroToken token = pending.back();
        pending.pop_back();
        token.is_final = token.is_final || std::ranges::find(open_, token.text) != open_.end();
        return token;
    }

    const Macro* look_up(const MacroToken& name) {
        result_.uses.push_back({name, lookup_(name.text)});
        return result_.uses.back().macro;
    }

    MacroToken read_defined(Pending& pending, MacroToken keyword) {
        const bool has_parentheses = peek(pending) == "(" && take(pending);
        const std::optional<MacroToken> name = take(pending);
        if (!name || name->kind != TokenKind::identifier ||
            (has_parentheses && (peek(pending) != ")" || !take(pending)))) {
            result_.is_complete = false;
            return keyword;
        }
        const bool is_defined = look_up(*name) != nullptr;
        if (!is_defined && name->text.starts_with("__has_")) {
            return *name; // Only the compiler knows which of these operators it has.
        }
        keyword.kind = TokenKind::number;
        keyword.text = is_defined ? "1" : "0";
        return keyword;
    }

    std::vector<MacroTokens> read_arguments(Pending& pending, const Macro& macro) {
        const std::size_t count = macro.parameters.size();
        std::vector<MacroTokens> arguments(1);
        take(pending);
        for (std::size_t depth = 0; const std::optional<MacroToken> token = take(pending);) {
            if (token->text == ")" && depth == 0) {
                const bool omits_rest = macro.is_variadic && arguments.size() + 1 == count;
                const bool takes_none = count == 0 && arguments.size() == 1 && arguments.front().empty();
                result_.is_complete = result_.is_complete && (arguments.size() == count || omits_rest || takes_none);
                arguments.resize(count);
                return arguments;
            }
            depth += token->text == "(" ? 1U : 0U;
            depth -= token->text == ")" ? 1U : 0U;
            if (token->text == "," && depth == 0 && (!macro.is_variadic || arguments.size() < count)) {
                arguments.emplace_back();
            } else {
                arguments.back().push_back(*token);
            }
        }
        result_.is_complete = false;
        return {};
    }

    void paste(MacroToken& left, const MacroToken& right) {
        if (left.text.empty()) {
            left = right;
        } else if (!right.text.empty() && spend(left.text.size() + right.text.size())) {
            const MacroTokens made =
                macro_tokens(result_.pasted.emplace_back(std::string(left.text).append(right.text)));
            result_.is_complete = made.size() == 1;
            left = result_.is_complete ? made.front() : left;
        }
    }

    /// What stands for the body's token at `index`. An empty argument is one empty token, which ## can paste to.
    MacroTokens operand(const Macro& macro, std::size_t index, const std::vector<MacroTokens>& arguments,
                        std::size_t use, std::size_t depth) {
        const MacroTokens& body = macro.body;
        const std::size_t parameter = macro.parameter(body[index].text);
        if (parameter == no_index) {
            MacroTokens own = {body[index]};
            own.front().from = use;
            return own;
        }
        const bool is_pasted =
            (index > 0 && body[index - 1].text == "##") || (index + 1 < body.size() && body[index + 1].text == "##");
        MacroTokens tokens = is_pasted ? arguments[parameter] : expand(arguments[parameter], depth + 1);
        tokens.resize(std::max<std::size_t>(tokens.size(), 1));
        return tokens;
    }

    MacroTokens substitute(const Macro& macro, const std::vector<MacroTokens>& arguments, std::size_t use,
                           std::size_t depth) {
        const MacroTokens& body = macro.body;
        MacroTokens result;
        for (std::size_t i = 0; i < body.size() && result_.is_complete; ++i) {
            if (body[i].text == "#" && macro.form == MacroForm::function) {
                result.push_back({.kind = TokenKind::string, .text = R"("")"});
                ++i;
                continue;
            }
            const bool pastes = body[i].text == "##" && !result.empty() && i + 1 < body.size();
            i += pastes ? 1 : 0;
            const MacroTokens tokens = operand(macro, i, arguments, use, depth);
            std::span<const MacroToken> rest = tokens;
            if (pastes && result.back().text == "," && macro.is_variadic && body[i].text == macro.parameters.back()) {
                // GNU: `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no such arguments.
                result.resize(result.size() - (tokens.front().text.empty() ? 1 : 0));
            } else if (pastes) {
                paste(result.back(), tokens.front());
                rest = rest.subspan(1);
            }
            spend(tokens.size());
            result.insert(result.end(), rest.begin(), rest.end());
        }
        std::erase_if(result, [](const MacroToken& token) { return token.text.empty(); });
        return result;
    }

    MacroTokens expand(std::span<const MacroToken> tokens, std::size_t depth) {
        Pending pending(tokens.rbegin(), tokens.rend());
        MacroTokens output;
        spend(tokens.size());
        while (result_.is_complete) {
            const std::optional<MacroToken> token = take(pending);
            if (!token) {
                break;
            }
            if (token->text == "defined") {
                output.push_back(depth == 0 ? read_defined(pending, *token) : *token);
                continue;
            }
            const Macro* const macro =
                token->kind == TokenKind::identifier && !token->is_final ? look_up(*token) : nullptr;
            if (macro == nullptr || (macro->form == MacroForm::function && peek(pending) != "(")) {
                output.push_back(*token);
                continue;
            }
            const std::size_t use = result_.uses.size() - 1;
            result_.is_complete = depth + open_.size() < max_macro_depth;
            const std::vector<MacroTokens> arguments =
                macro->form == MacroForm::function ? read_arguments(pending, *macro) : std::vector<MacroTokens>();
            const MacroTokens body = substitute(*macro, arguments, use, depth);
            pending.push_back({.kind = end_of_body, .text = {}});
            pending.insert(pending.end(), body.rbegin(), body.rend());
            open_.push_back(token->text);
        }
        return output;
    }

    const MacroLookup& lookup_;
    std::vector<std::string_view> open_; ///< The macros whose bodies are being read.
    std::size_t spent_ = 0;
    Expansion result_;
};

} // namespace

MacroTokens macro_tokens(const SourceFile& file, std::size_t first, std::size_t end) {
    MacroTokens tokens;
    for (std::size_t i = first; i < end; ++i) {
        tokens.push_back({.kind = file.tokens()[i].kind, .text = file.tokens()[i].text, .file = &file, .index = i});
    }
    return tokens;
}

MacroTokens macro_tokens(std::string_view text) {
    const Lexed lexed = lex(text);
    MacroTokens tokens;
    tokens.reserve(lexed.tokens.size());
    for (const Token& token : lexed.tokens) {
        tokens.push_back({.kind = token.kind, .text = token.text});
    }
    return tokens;
}

std::size_t Macro::parameter(std::string_view name) const {
    const auto found = std::ranges::find(parameters, name);
    return found == parameters.end() ? no_index : static_cast<std::size_t>(found - parameters.begin());
}

Macro parse_macro(std::span<const MacroToken> rest, MacroForm form) {
    Macro macro;
    macro.form = form;
    std::size_t i = 0;
    if (form == MacroForm::function) {
        for (i = 1; i < rest.size() && rest[i].text != ")"; ++i) {
            macro.is_variadic = macro.is_variadic || rest[i].text == "...";
            if (rest[i].kind == TokenKind::identifier) {
                macro.parameters.push_back(rest[i].text);
            } else if (rest[i].text == "..." && rest[i - 1].kind != TokenKind::identifier) {
                macro.parameters.emplace_back("__VA_ARGS__");
            }
        }
        i = std::min(i + 1, rest.size());
    }
    macro.body.assign(rest.begin() + static_cast<std::ptrdiff_t>(i), rest.end());
    return macro;
}

Macro parse_macro(std::string_view rest) {
    return parse_macro(macro_tokens(rest), rest.starts_with('(') ? MacroForm::function : MacroForm::object);
}

Expansion expand_macros(std::span<const MacroToken> tokens, const MacroLookup& lookup) {
    return Expander(lookup).run(tokens);
}

} // namespace gpucompat
