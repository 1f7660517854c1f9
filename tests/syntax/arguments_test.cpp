#include "base/syntax/arguments.h"
#include "base/syntax/text.h"

#include <catch2/catch.hpp>

using namespace gpucompat;

TEST_CASE("arguments are split at the commas that nothing holds") {
    const auto [call, expected] = GENERATE(table<std::string, std::string>({
        {"f()", ""},
        {"f(a, g(b, c), d[e, h], {i, j})", "a|g(b, c)|d[e, h]|{i, j}"},
        {"f(max<int, long>(a), T<a, b>::c)", "max<int, long>(a)|T<a, b>::c"},
        {"f(a < b, c > d)", "a < b|c > d"},
        {"f(a, , b)", "unknown"},
        {"f(a, __VA_ARGS__)", "unknown"},
        {"f(a, rest...)", "unknown"},
        {"f(a,\n#if X\nb,\n#endif\nc)", "unknown"},
        {"f(a, b", "unknown"},
        {"f + 1", "unknown"},
    }));
    const SourceFile file("a.c", call);
    const auto arguments = arguments_of(file, 0);
    std::vector<std::string> texts;
    for (const TokenRange argument : arguments.value_or(std::vector<TokenRange>())) {
        texts.push_back(file.joined(argument.first, argument.end));
    }
    CHECK((arguments ? join(texts, "|") : "unknown") == expected);
}
