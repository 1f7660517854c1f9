#include "judge/behaviour/patterns.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace gpucompat {
namespace {

long long decimal_in(std::string_view word) {
    return std::strtoll(std::string(word).c_str(), nullptr, 10);
}

class NumberingSearch {
public:
    NumberingSearch(const VersionMacro& macro, const Catalog& catalog, const LiveCode& code)
        : macro_(macro), catalog_(catalog), code_(code) {}

    /// `argument` is where a function puts the version, counted from 1, if it does not return it.
    void search(const std::string& symbol, std::size_t argument) {
        for (const std::size_t at : code_.mentions(symbol)) {
            const std::vector<TokenRange> arguments = code_.arguments(at);
            std::size_t variable = no_index;
            if (argument > 0 && argument <= arguments.size()) {
                variable = arguments[argument - 1].end - 1;
            } else if (const std::size_t end = check(at, symbol); code_.is(end, {";", ","})) {
                variable = assigned_before(at);
            }
            if (code_.is(variable, TokenKind::identifier)) {
                for (const std::size_t use : code_.mentions(code_.spelling(variable), code_.rest_of_function(at))) {
                    check(use, symbol);
                }
            }
        }
        search_directives(symbol);
    }

    std::vector<OldNumberingUse> uses;

private:
    /// The variable in `v = (int)NAME`.
    std::size_t assigned_before(std::size_t at) const {
        constexpr std::size_t longest_cast = 8;
        for (std::size_t back = 1; back <= longest_cast && !code_.is(at - back, {";", ",", "{"}); ++back) {
            if (code_.spelling(at - back) == "=") {
                return at - back - 1;
            }
        }
        return no_index;
    }

    std::string division_fault(std::string_view operation, std::string_view number) const {
        return (operation == "/" || operation == "%") && decimal_in(number) == macro_.older_per_major
                   ? fmt::format("the major number is now the version divided by {}, not by {}", macro_.per_major,
                                 number)
                   : "";
    }

    std::string comparison_fault(std::string_view operation, std::string_view number) const {
        const bool is_comparison = is_one_of(operation, {"<", "<=", ">", ">=", "==", "!="});
        const std::optional<Release> meant =
            is_comparison ? catalog_.in_older_encoding(macro_, decimal_in(number)) : std::nullopt;
        return meant ? fmt::format("{} is {}, not {}", title_of(*meant), macro_.value_on(*meant), number) : "";
    }

    /// Whether the code near `at` tells the two numberings apart, by the new factor or by the release that brought it.
    bool knows_both(std::size_t at) const {
        constexpr std::size_t nearby = 60;
        const long long first = macro_.value_on(*catalog_.releases(macro_.family).upper_bound(*macro_.older_until));
        for (std::size_t i = at - std::min(at, nearby); i < at + nearby; ++i) {
            if (decimal_in(code_.spelling(i)) == macro_.per_major || decimal_in(code_.spelling(i)) == first) {
                return true;
            }
        }
        return code_.is_under_version_test(at);
    }

    /// Returns the position after the operand.
    std::size_t check(std::size_t at, const std::string& symbol) {
        std::size_t end = at + (code_.spelling(at + 1) == "(" && code_.spelling(at + 2) == ")" ? 3 : 1);
        // The parentheses of a cast or of a plain operand, not those of a call that takes the version.
        while (code_.spelling(end) == ")" && code_.matching_bracket(end) == at - 1 &&
               !code_.is(at - 2, TokenKind::identifier)) {
            ++end;
        }
        std::string fault = comparison_fault(code_.spelling(end), code_.spelling(end + 1)) +
                            comparison_fault(code_.spelling(at - 1), code_.spelling(at - 2));
        if (fault.empty() && !knows_both(at)) {
            fault = division_fault(code_.spelling(end), code_.spelling(end + 1));
        }
        if (!fault.empty()) {
            uses.push_back({&code_.tokens()[at], symbol, std::move(fault)});
        }
        return end;
    }

    void search_directives(const std::string& symbol) {
        const SourceFile& file = code_.whole;
        if (std::ranges::any_of(file.tokens(),
                                [&](const Token& each) { return decimal_in(each.text) == macro_.per_major; })) {
            return;
        }
        for (const Directive& directive : file.directives()) {
            for (std::size_t i = directive.first_token; i + 2 < directive.end_token; ++i) {
                const std::size_t end = i + (file.spelling(i + 1) == ")" ? 2 : 1);
                if (std::string fault =
                        file.spelling(i) == symbol ? division_fault(file.spelling(end), file.spelling(end + 1)) : "";
                    !fault.empty()) {
                    uses.push_back({&file.tokens()[i], symbol, std::move(fault)});
                }
            }
        }
    }

    const VersionMacro& macro_;
    const Catalog& catalog_;
    const LiveCode& code_;
};

} // namespace

std::vector<OldNumberingUse> old_numbering_uses(const BehaviourRule& rule, const Catalog& catalog,
                                                const LiveCode& code) {
    const VersionMacro* const macro = catalog.version_macro(rule.symbols.front());
    if (macro == nullptr || !macro->older_until) {
        return {};
    }
    NumberingSearch search(*macro, catalog, code);
    for (const std::string& symbol : rule.symbols) {
        search.search(symbol, rule.argument);
    }
    return std::move(search.uses);
}

} // namespace gpucompat
