#include "judge/guards/version_test.h"

#include "base/syntax/condition.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

using Node = Condition::Node;

constexpr std::pair<std::string_view, std::string_view> mirrored_relations[] = {
    {"<", ">"}, {">", "<"}, {"<=", ">="}, {">=", "<="}, {"==", "=="}, {"!=", "!="}};

bool ends_operand(std::string_view spelling) {
    const int precedence = precedence_of(spelling);
    return (precedence > 0 && precedence <= precedence_of("<")) || is_one_of(spelling, {",", "?", ":", "and", "or"});
}

/// The operands of the comparison at `site`, as they are written there.
std::pair<CodeRange, CodeRange> written_operands(TokenRef site) {
    const SourceFile& file = *site.file;
    const Directive& directive = site.directive_ref().directive();
    std::size_t start = directive.first_token;
    if (directive.name == "define") {
        start = form_of(file, directive) == MacroForm::function ? file.matching_bracket(start + 1) + 1 : start + 1;
    }
    std::size_t first = site.token;
    while (first > start && file.spelling(first - 1) != "(" && !ends_operand(file.spelling(first - 1))) {
        first = std::min(first - 1, file.matching_bracket(first - 1));
    }
    std::size_t end = site.token + 1;
    while (end < directive.end_token && file.spelling(end) != ")" && !ends_operand(file.spelling(end))) {
        const std::size_t partner = file.matching_bracket(end);
        end = (partner == no_index ? end : std::max(end, partner)) + 1;
    }
    return {{&file, first, site.token}, {&file, site.token + 1, end}};
}

class TestFinder {
public:
    TestFinder(Scenarios& scenarios, const Expansion& expansion)
        : scenarios_(scenarios), condition_(expansion), nodes_(condition_.nodes()) {}

    std::vector<VersionTest> run(const Decision& decision) {
        std::vector<std::size_t> parents(nodes_.size(), no_index);
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            if (nodes_[i].form == Condition::Form::binary) {
                parents[nodes_[i].left] = parents[nodes_[i].right] = i;
            }
        }
        std::vector<VersionTest> tests;
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            std::optional<VersionTest> test = test_at(nodes_[i]);
            if (!test) {
                continue;
            }
            test->decision = &decision;
            for (std::size_t up = parents[i]; up != no_index; up = parents[up]) {
                const std::string_view op = nodes_[up].token.text;
                if ((op != "&&" && op != "||") || (!test->junction.empty() && op != test->junction)) {
                    break;
                }
                test->junction = op;
                test->group = up;
            }
            tests.push_back(std::move(*test));
        }
        return tests;
    }

private:
    std::span<const Node> subtree(std::size_t root) const {
        return std::span(nodes_).subspan(nodes_[root].first, root + 1 - nodes_[root].first);
    }

    std::string_view version_macro_in(std::size_t root) {
        for (const Node& node : subtree(root)) {
            if (node.form == Condition::Form::name && scenarios_.is_version_macro(node.token.text)) {
                return node.token.text;
            }
        }
        return {};
    }

    std::optional<VersionMacro> encoding_of(std::size_t root, const VersionMacro& named) const {
        const Catalog& catalog = scenarios_.context().rules.catalog;
        const auto value = [&](int major, int minor, long long patch) {
            return condition_.value_of(root, [&](std::string_view name) -> std::optional<long long> {
                const VersionMacro* const macro = catalog.version_macro(name);
                if (macro == nullptr) {
                    return contains(name, "PATCH") ? std::optional(patch) : std::nullopt;
                }
                return macro->value_on({macro->family, major, minor}) + (macro->has_patch ? patch : 0);
            });
        };
        if (named.older_until) {
            return subtree(root).size() == 1 ? std::optional(named) : std::nullopt;
        }
        VersionMacro encoding = named;
        encoding.per_major = value(1, 0, 0).value_or(-1);
        encoding.per_minor = value(0, 1, 0).value_or(-1);
        encoding.has_patch = value(1, 0, 1) != value(1, 0, 0);
        constexpr long long largest_factor = 1'000'000'000'000;
        const auto is_sane = [](long long factor) { return factor >= 0 && factor <= largest_factor; };
        const bool is_linear = is_sane(encoding.per_major) && is_sane(encoding.per_minor) &&
                               encoding.per_major + encoding.per_minor > 0 &&
                               value(12, 8, 0) == encoding.value_on({named.family, 12, 8}) &&
                               value(7, 3, 0) == encoding.value_on({named.family, 7, 3});
        return is_linear ? std::optional(encoding) : std::nullopt;
    }

    void classify(VersionTest& test, std::size_t root) const {
        if (const VersionMacro* const named = scenarios_.context().rules.catalog.version_macro(test.macro)) {
            test.encoding = encoding_of(root, *named);
        }
        if (test.encoding) {
            test.part = test.encoding->per_major == 0   ? VersionPart::minor
                        : test.encoding->per_minor == 0 ? VersionPart::major
                                                        : VersionPart::whole;
        } else if (subtree(root).size() == 1) {
            test.part = contains(test.macro, "MINOR") || contains(test.macro, "Minor")   ? VersionPart::minor
                        : contains(test.macro, "MAJOR") || contains(test.macro, "Major") ? VersionPart::major
                                                                                         : VersionPart::whole;
        }
    }

    std::optional<VersionTest> test_at(const Node& node) {
        const auto relation = std::ranges::find(mirrored_relations, node.token.text,
                                                &std::pair<std::string_view, std::string_view>::first);
        if (relation == std::end(mirrored_relations) || node.token.file == nullptr) {
            return std::nullopt;
        }
        const bool is_mirrored = version_macro_in(node.left).empty();
        const std::size_t version = is_mirrored ? node.right : node.left;
        const std::size_t constant = is_mirrored ? node.left : node.right;
        const std::optional<long long> number =
            condition_.value_of(constant, [](std::string_view) { return std::nullopt; });
        VersionTest test;
        test.macro = version_macro_in(version);
        test.operator_site = {node.token.file, node.token.index};
        const auto [left, right] = written_operands(test.operator_site);
        if (test.macro.empty() || !number || left.first == left.end || right.first == right.end) {
            return std::nullopt;
        }
        test.relation = is_mirrored ? relation->second : relation->first;
        test.number = *number;
        test.version_text = is_mirrored ? right : left;
        test.number_text = is_mirrored ? left : right;
        for (const Node& part : subtree(constant)) {
            if (part.form == Condition::Form::literal && part.token.file != nullptr) {
                test.literals.push_back({part.token.file, part.token.index});
            }
        }
        classify(test, version);
        return test;
    }

    Scenarios& scenarios_;
    Condition condition_;
    const std::vector<Node>& nodes_;
};

} // namespace

CodeRange VersionTest::text() const {
    return {operator_site.file, std::min(version_text.first, number_text.first),
            std::max(version_text.end, number_text.end)};
}

std::vector<VersionTest> version_tests(Scenarios& scenarios, const Replay& replay, const Decision& decision) {
    if (std::ranges::none_of(decision.expansion.uses,
                             [&](const MacroUse& use) { return scenarios.is_version_macro(use.name.text); })) {
        return {};
    }
    // A macro that stands for its own name stays in the expression, and still counts as defined.
    const Expansion symbolic = expand_macros(replay.condition_of(decision.line), [&](std::string_view name) {
        const Macro* const macro = replay.macro(name, decision.time);
        return macro != nullptr && macro->form == MacroForm::object && scenarios.is_version_macro(name)
                   ? &scenarios.text().macro(name)
                   : macro;
    });
    return TestFinder(scenarios, symbolic).run(decision);
}

bool reads_as_zero(const Decision& decision, std::string_view macro) {
    const Condition condition(decision.expansion);
    return condition.holds() &&
           !condition.holds([&](std::string_view name) { return name == macro ? std::nullopt : std::optional(0LL); });
}

bool has_parameters(UnitText& text, CodeRange range) {
    const DirectiveRef line = range.start().directive_ref();
    for (std::size_t i = range.first; i < range.end && line.directive().name == "define"; ++i) {
        if (text.macro(line).parameter(range.file->spelling(i)) != no_index) {
            return true;
        }
    }
    return false;
}

} // namespace gpucompat
