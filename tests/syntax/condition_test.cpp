#include "base/syntax/condition.h"
#include "base/syntax/text.h"
#include "support/support.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <random>

using namespace gpucompat;

namespace {

/// The outcome of each #if in `text`, after the #define lines before it.
std::vector<std::optional<bool>> outcomes(const std::string& text) {
    const SourceFile file("conditions.h", text);
    std::map<std::string_view, Macro> macros;
    std::vector<std::optional<bool>> results;
    for (const Directive& directive : file.directives()) {
        if (directive.name == "define") {
            const Token& name = file.tokens()[directive.first_token];
            macros[name.text] = parse_macro(file.text().substr(name.end(), directive.end - name.end()));
        } else if (directive.name == "if") {
            const Expansion expansion = expand_macros(
                macro_tokens(file, directive.first_token, directive.end_token),
                [&](std::string_view name) { return macros.contains(name) ? &macros.at(name) : nullptr; });
            results.push_back(Condition(expansion).holds());
        }
    }
    return results;
}

std::optional<bool> holds(const std::string& condition, const std::string& definitions = "") {
    return outcomes(definitions + "\n#if " + condition + "\n").back();
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string result;
    for (std::size_t i = 0; i < times; ++i) {
        result += text;
    }
    return result;
}

constexpr const char* definitions = R"(#define VERSION 12040
#define MAJOR (VERSION / 1000)
#define LOOSE 1 + 2
#define EMPTY
#define SELF (SELF + 3)
#define PING (PONG + 1)
#define PONG (PING * 2 + 5)
#define ID(x) x
#define TWICE(x) x + x
#define PICK(c, a, b) ((c) ? (a) : (b))
#define CAT_NOW(a, b) a ## b
#define CAT(a, b) CAT_NOW(a, b)
#define FIRST(a, ...) a
#define SECOND(a, b, ...) b
#define REST(a, ...) SECOND(a, __VA_ARGS__, 9)
#define OPTIONAL(a, more...) SECOND(a, ## more, 7, 8)
#define LATER ID
#define NONE() 6
#define N1 41
#define N2 MAJOR
#define TWO 2
)";

class Generator {
public:
    std::string expression(int depth) {
        if (depth == 0) {
            return pick({"0",
                         "1",
                         "2",
                         "7",
                         "12",
                         "010",
                         "0x1F",
                         "0b101",
                         "3u",
                         "5UL",
                         "9ll",
                         "1'000",
                         "9223372036854775807",
                         "0xFFFFFFFFFFFFFFFF",
                         "'a'",
                         R"('\n')",
                         R"('\x41')",
                         R"('\0')",
                         "u'b'",
                         "VERSION",
                         "MAJOR",
                         "LOOSE",
                         "SELF",
                         "PING",
                         "PONG",
                         "UNDEFINED",
                         "NONE()",
                         "true",
                         "CAT(N, TWO)",
                         "CAT_NOW(N, 1)",
                         "CAT_NOW(N, TWO)",
                         "CAT(1, TWO)",
                         "CAT(, 4)",
                         "CAT(4, EMPTY)"});
        }
        const std::string a = expression(depth - 1);
        const std::string b = expression(static_cast<int>(random_() % static_cast<unsigned>(depth)));
        const std::string c = expression(0);
        const std::string op =
            pick({"+", "-", "*", "&", "|", "^", "&&", "||", "<", ">", "<=", ">=", "==", "!=", "and"});
        const std::string shape = pick({"{0} {3} {1}",
                                        "{0} {3} {1}",
                                        "{1} {3} {0}",
                                        "({0} {3} {1})",
                                        "{0} / (({1}) | 1)",
                                        "{0} % (({1}) | 1)",
                                        "(({0}) << (({1}) & 31))",
                                        "(({0}) >> (({1}) & 63))",
                                        "- {0}",
                                        "~{0}",
                                        "!{0}",
                                        "({0} ? {1} : {2})",
                                        "({2} ? {0} : {2} ? {1} : 0u)",
                                        "ID({0})",
                                        "TWICE({0})",
                                        "PICK({0}, {1}, {2})",
                                        "FIRST({0}, {1})",
                                        "REST({1}, {0}, {2})",
                                        "OPTIONAL({0})",
                                        "OPTIONAL({0}, {2})",
                                        "LATER({0})",
                                        "EMPTY {0}",
                                        "ID(ID)+{0}"});
        return fmt::format(fmt::runtime(shape), a, b, c, op);
    }

    /// Tests one bit, or the sign, so that a wrong value or type shows.
    std::string condition() {
        const std::string value = expression(1 + static_cast<int>(random_() % 4));
        const std::string shape = pick({"{}", "({}) & 1", "({}) & 4", "({}) < 0", "({}) * 0 - 1 < 0",
                                        "defined(EMPTY) && {}", "defined UNDEFINED || !defined ID || {}"});
        return fmt::format(fmt::runtime(shape), value);
    }

private:
    std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }

    std::mt19937 random_{20'240'607}; // NOLINT(bugprone-random-generator-seed): the same conditions on every run.
};

} // namespace

TEST_CASE("random conditions have the outcome that the real preprocessor gives them", "[condition]") {
    Generator generator;
    std::vector<std::string> conditions;
    std::string text = definitions;
    for (int i = 0; i < 1500; ++i) {
        conditions.push_back(generator.condition());
        text += "#if " + conditions.back() + "\nyes\n#else\nno\n#endif\n";
    }
    const test::Tree tree({{"conditions.cpp", text}});
    const ProcessResult real = run_process({"g++", "-std=gnu++17", "-w", "-E", "-P", "conditions.cpp"}, tree.path());
    INFO(real.err);
    REQUIRE(real.status == 0);
    const std::vector<std::string_view> expected = split(real.out, '\n');
    const std::vector<std::optional<bool>> actual = outcomes(text);
    REQUIRE(expected.size() == conditions.size());
    CHECK(std::ranges::count(expected, "yes") > 300);
    CHECK(std::ranges::count(expected, "no") > 300);
    for (std::size_t i = 0; i < conditions.size(); ++i) {
        INFO(conditions[i]);
        REQUIRE(actual[i] == (expected[i] == "yes"));
    }
}

TEST_CASE("what only a compiler can answer is unknown, unless the rest decides", "[condition]") {
    CHECK(holds("__has_include(<cuda/std/span>)") == std::nullopt);
    CHECK(holds("defined(__has_feature)") == std::nullopt);
    CHECK(holds("__LINE__ > 3") == std::nullopt);
    CHECK(holds("1 / 0") == std::nullopt);
    CHECK(holds("0 && __has_include(\"a.h\")") == false);
    CHECK(holds("__has_builtin(x) || 1") == true);
    CHECK(holds("1 ? 2 : 1 / 0") == true);
}

TEST_CASE("a malformed condition has no outcome", "[condition]") {
    for (const char* condition : {"", "(1", "1)", "1 +", "1 2", "1 ? 2", "defined", "defined(A", "1.5", "\"a\"", "'",
                                  "08", "ID(1", "ID(1, 2)", "CAT(+, -) 1"}) {
        INFO(condition);
        CHECK(holds(condition, definitions) == std::nullopt);
    }
}

TEST_CASE("conditions past the limits are refused", "[condition]") {
    CHECK(holds(repeated("(", 100) + "1" + repeated(")", 100)) == true);
    CHECK(holds(repeated("(", 40'000) + "1" + repeated(")", 40'000)) == std::nullopt);
    CHECK(holds(repeated("ID(", 1000) + "1" + repeated(")", 1000), definitions) == std::nullopt);
    CHECK(holds(repeated("TWICE(", 60) + "1" + repeated(")", 60), definitions) == std::nullopt);
    CHECK(holds("1" + repeated("+1", 20'000)) == true);
}
