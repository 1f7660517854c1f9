#include "judge/behaviour/patterns.h"
#include "base/syntax/refs.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// A macro of the project's that passes a parameter on as the name to look up.
struct Loader {
    std::string_view name;
    std::size_t argument = 0; ///< Counted from 1.
    TokenKind kind = TokenKind::string;
};

class Matcher {
public:
    Matcher(const BehaviourRule& rule, const Context& context, const LiveCode& code)
        : rule_(rule), context_(context), code_(code) {}

    std::vector<Finding> run() {
        if (rule_.pattern == BehaviourPattern::old_numbering) {
            for (const OldNumberingUse& use : old_numbering_uses(rule_, context_.rules.catalog, code_)) {
                warn(*use.token, use.symbol, use.fault);
            }
            return std::move(findings_);
        }
        for (const std::string& symbol : rule_.symbols) {
            if (rule_.pattern == BehaviourPattern::number_for_enum) {
                match_enumeration(symbol);
            } else if (rule_.pattern == BehaviourPattern::loaded_by_name) {
                match_loader({symbol, rule_.argument});
                std::ranges::for_each(macros_around(symbol), [this](const Loader& loader) { match_loader(loader); });
            } else if (rule_.pattern == BehaviourPattern::mentioned) {
                for (const std::size_t at : code_.mentions(symbol)) {
                    warn(code_.tokens()[at], symbol, "this uses " + symbol);
                }
            } else {
                match_calls(symbol);
            }
        }
        return std::move(findings_);
    }

private:
    Finding& warn(const Token& token, std::string_view symbol, std::string_view what) {
        Finding& finding =
            findings_.emplace_back(context_.finding_at(code_.path(), token.offset, FindingKind::behaviour));
        finding.rule = rule_.id;
        finding.severity = Severity::warning;
        finding.symbol = symbol;
        finding.targets = rule_.releases;
        finding.message = fmt::format("{}; {}", rule_.summary, what);
        finding.details = {rule_.advice};
        return finding;
    }

    /// The position of `v` in an argument such as `(void**)&v`, or `no_index`.
    std::size_t addressed(TokenRange argument) const {
        std::size_t last = argument.end - 1;
        while (last > argument.first && code_.spelling(last) == ")") {
            --last;
        }
        return code_.is(last, TokenKind::identifier) && code_.spelling(code_.operand(last).first - 1) == "&" ? last
                                                                                                             : no_index;
    }

    bool is_compared(TokenRange operand) const {
        return code_.is(operand.first - 1, {"==", "!="}) || code_.is(operand.end, {"==", "!="});
    }

    bool is_status_compared(std::size_t call, TokenRange rest) const {
        if (is_compared({call, rest.first})) {
            return true;
        }
        return code_.spelling(call - 1) == "=" &&
               (code_.is(rest.first + 1, {"==", "!="}) ||
                std::ranges::any_of(code_.mentions(code_.spelling(call - 2), rest),
                                    [&](std::size_t at) { return is_compared({at, at + 1}); }));
    }

    bool is_called(std::size_t at) const {
        const TokenRange operand = code_.operand(at);
        return code_.spelling(operand.end) == "(" ||
               (code_.spelling(operand.first - 1) == "*" && code_.spelling(operand.end) == ")" &&
                code_.spelling(operand.end + 1) == "(");
    }

    /// Anything but a call may be a test, or may hand the pointer to code that tests it.
    bool trusts_pointer(std::size_t call, std::size_t result, TokenRange rest) const {
        const std::vector<TokenRange> arguments = code_.arguments(call);
        for (std::size_t i = rule_.argument; i < arguments.size(); ++i) {
            const std::size_t other = addressed(arguments[i]);
            if (other != no_index && !code_.mentions(code_.spelling(other), rest).empty()) {
                return false;
            }
        }
        const std::vector<std::size_t> later = code_.mentions(code_.spelling(result), rest);
        return !later.empty() && is_called(later.front());
    }

    bool ignores_result(std::size_t call, std::size_t result, TokenRange rest) const {
        const auto is_mentioned = [&](const std::string& name) { return !code_.mentions(name, rest).empty(); };
        const auto escapes = [&](std::size_t at) {
            return code_.spelling(at + 1) != "." || code_.is(at + 3, {"<", ">="});
        };
        return is_status_compared(call, rest) && code_.spelling(result - 1) == "&" && is_local(result, call) &&
               std::ranges::none_of(rule_.names, is_mentioned) &&
               std::ranges::none_of(code_.mentions(code_.spelling(result), rest), escapes);
    }

    /// Whether the variable belongs to the function that holds `at`, so that no other code reads it.
    bool is_local(std::size_t variable, std::size_t at) const {
        const std::vector<std::size_t> earlier = code_.mentions(code_.spelling(variable), {0, at});
        return !earlier.empty() && code_.spelling(earlier.back() - 1) != "&" &&
               code_.rest_of_function(earlier.back()).end == code_.rest_of_function(at).end;
    }

    void match_calls(const std::string& symbol) {
        for (const std::size_t call : code_.mentions(symbol)) {
            const std::vector<TokenRange> arguments = code_.arguments(call);
            const std::size_t result =
                rule_.argument <= arguments.size() ? addressed(arguments[rule_.argument - 1]) : no_index;
            if (result == no_index || code_.is(call - 1, {".", "->"})) {
                continue;
            }
            const TokenRange rest = code_.rest_of_function(arguments.back().end + 1);
            if (rule_.pattern == BehaviourPattern::null_result && trusts_pointer(call, result, rest)) {
                warn(code_.tokens()[call], symbol,
                     fmt::format("`{}` is called without a test", code_.spelling(result)));
            } else if (rule_.pattern == BehaviourPattern::status_only && ignores_result(call, result, rest)) {
                warn(code_.tokens()[call], symbol, "this code goes by the status alone");
            }
        }
    }

    /// An array that no enumerator indexes, so that its order was fixed by the numbers.
    bool is_table_by_number(std::size_t at) const {
        const std::vector<std::size_t> all = code_.mentions(code_.spelling(at));
        const bool is_array =
            code_.spelling(all.front() + 1) == "[" && all.front() != at &&
            (code_.is(all.front() - 1, TokenKind::identifier) || code_.spelling(all.front() - 1) == "*");
        return is_array && std::ranges::none_of(rule_.names, [&](const std::string& name) {
                   return std::ranges::any_of(code_.mentions(name),
                                              [&](std::size_t one) { return code_.spelling(one - 1) == "["; });
               });
    }

    /// Whether the token is a number that one of the enumerators had before the change.
    bool is_old_number(std::size_t at) const {
        return code_.is(at, TokenKind::number) && std::ranges::any_of(rule_.names, [&](const std::string& name) {
                   return std::ranges::any_of(context_.rules.history.declarations(name), [&](const Declaration& form) {
                       return form.value == code_.spelling(at) &&
                              std::ranges::find_first_of(form.releases, rule_.releases) == form.releases.end();
                   });
               });
    }

    /// How the value at `at` is used as a number, or nothing.
    std::string use_as_number(std::size_t at) const {
        const TokenRange operand = code_.operand(at);
        const std::size_t before = operand.first - 1;
        if (code_.spelling(before) == "[" && code_.spelling(operand.end) == "]" && is_table_by_number(before - 1)) {
            return fmt::format("here it indexes `{}`", code_.spelling(before - 1));
        }
        for (const auto& [op, number] : {std::pair(before, before - 1), std::pair(operand.end, operand.end + 1)}) {
            if (code_.is(op, {"==", "!="}) && is_old_number(number)) {
                return fmt::format("here it is compared with {}", code_.spelling(number));
            }
        }
        const std::size_t body_end =
            code_.spelling(before - 1) == "switch" ? code_.matching_bracket(operand.end + 1) : no_index;
        if (body_end != no_index) {
            const std::vector<std::size_t> cases = code_.mentions("case", {operand.end, body_end});
            if (std::ranges::any_of(cases, [this](std::size_t one) { return is_old_number(one + 1); })) {
                return "here a switch on it has numbers for cases";
            }
        }
        return "";
    }

    std::string numbers_of(const std::string& enumerator) const {
        std::vector<std::string> numbers;
        for (const Declaration& form : context_.rules.history.declarations(enumerator)) {
            const std::string eras = describe_eras(form.releases, context_.rules.catalog.releases(form.family));
            numbers.push_back(fmt::format("{} {}{}", form.value, eras.starts_with("before") ? "" : "on ", eras));
        }
        return fmt::format("{} is {}", enumerator, fmt::join(numbers, " and "));
    }

    void check_value(std::size_t at, const std::string& symbol) {
        const std::string use = use_as_number(at);
        if (!use.empty() && !code_.is_under_version_test(at) && reported_.insert(at).second) {
            Finding& finding = warn(code_.tokens()[at], symbol, use);
            if (!rule_.names.empty()) {
                finding.details.insert(finding.details.begin(), numbers_of(rule_.names.front()));
            }
        }
    }

    void check_variable(std::size_t declared, const std::string& symbol) {
        TokenRange rest = code_.rest_of_function(declared + 1);
        if (code_.is(declared + 1, {",", ")"})) { // A parameter, whose function starts at the next brace.
            std::size_t brace = declared;
            while (brace < code_.tokens().size() && !code_.is(brace, {"{", ";"})) {
                ++brace;
            }
            rest.end =
                code_.spelling(brace) == "{" ? std::min(code_.matching_bracket(brace), code_.tokens().size()) : brace;
        }
        for (const std::size_t at : code_.mentions(code_.spelling(declared), rest)) {
            if (!code_.is(at - 1, {".", "->"})) {
                check_value(at, symbol);
            }
        }
    }

    void match_enumeration(const std::string& symbol) {
        for (const Use& use : context_.facts.uses) {
            const std::size_t at =
                use.name == symbol && use.at.file == code_.path() ? code_.token_at(use.at.offset) : no_index;
            if (code_.spelling(at) != unqualified(symbol)) {
                continue;
            }
            if (!contains(symbol, "::")) {
                if (code_.is(at + 1, TokenKind::identifier) && code_.spelling(at + 2) != "(") {
                    check_variable(at + 1, symbol);
                }
                continue;
            }
            check_value(at, symbol);
            const TokenRange operand = code_.operand(at);
            if (code_.spelling(operand.first - 1) == "=" && code_.spelling(operand.end) == ";" &&
                !code_.is(operand.first - 3, {".", "->"}) && !code_.is_under_version_test(at)) {
                check_variable(operand.first - 2, symbol);
            }
        }
    }

    std::vector<Loader> macros_around(std::string_view function) const {
        std::vector<Loader> loaders;
        for (const DirectiveRef line : directives_of(context_.sources.find_all(context_.facts.project_files))) {
            const SourceFile& file = *line.file;
            const Directive& directive = line.directive();
            if (directive.name != "define" || !context_.is_active(file.path(), directive.begin) ||
                !contains(file.text().substr(directive.begin, directive.end - directive.begin), function)) {
                continue;
            }
            const Macro macro = macro_of(file, directive);
            for (const MacroToken& token : macro.body) {
                const std::size_t close = token.text == function ? file.matching_bracket(token.index + 1) : no_index;
                const std::size_t parameter = close == no_index ? no_index : macro.parameter(file.spelling(close - 1));
                const bool is_quoted = file.spelling(close - 2) == "#";
                if (parameter != no_index && (is_quoted || file.spelling(close - 2) == ",")) {
                    loaders.push_back(
                        {line.subject(), parameter + 1, is_quoted ? TokenKind::identifier : TokenKind::string});
                }
            }
        }
        return loaders;
    }

    /// Where the number of parameters changed, a pointer type of the project's own shows which form it wants.
    bool expects_declared_form(const std::vector<Declaration>& forms, const Declaration& newer,
                               const Loader& loader) const {
        const bool count_changed = std::ranges::any_of(forms, [&](const Declaration& form) {
            return form.link_name.empty() && !form.cxx_only && form.parameters.size() != newer.parameters.size();
        });
        return !count_changed || loader.kind == TokenKind::identifier || !code_.mentions(newer.name).empty() ||
               !code_.mentions("PFN_" + newer.name).empty();
    }

    void match_loader(const Loader& loader) {
        for (const std::size_t call : code_.mentions(loader.name)) {
            const std::vector<TokenRange> arguments = code_.arguments(call);
            const TokenRange argument =
                loader.argument <= arguments.size() ? arguments[loader.argument - 1] : TokenRange();
            if (argument.end != argument.first + 1 || !code_.is(argument.first, loader.kind)) {
                continue;
            }
            const std::string name = replaced(std::string(code_.spelling(argument.first)), "\"", "");
            const std::vector<Declaration> forms = context_.rules.history.declarations(name);
            std::map<std::string, ReleaseSet> symbols;
            for (const Declaration& form : forms) {
                if (form.name == name && form.kind == EntityKind::function && !form.link_name.empty() &&
                    form.link_name != name && form.family == rule_.family &&
                    expects_declared_form(forms, form, loader)) {
                    symbols[form.link_name].insert(form.releases.begin(), form.releases.end());
                }
            }
            // A file that also names the newer symbol knows of it, and the plain name is its fallback.
            const bool is_aware = std::ranges::any_of(
                symbols, [&](const auto& entry) { return contains(code_.whole.text(), entry.first); });
            if (is_aware || symbols.empty() || code_.is_under_version_test(call)) {
                continue;
            }
            for (const auto& [symbol, releases] : symbols) {
                Finding& finding =
                    warn(code_.tokens()[argument.first], name, fmt::format("they make {} mean {}", name, symbol));
                std::erase_if(finding.targets, [&](Release release) { return !releases.contains(release); });
            }
        }
    }

    const BehaviourRule& rule_;
    const Context& context_;
    const LiveCode& code_;
    std::vector<Finding> findings_;
    std::set<std::size_t> reported_;
};

} // namespace

std::vector<Finding> match_behaviour(const BehaviourRule& rule, const Context& context, const LiveCode& code) {
    return Matcher(rule, context, code).run();
}

} // namespace gpucompat
