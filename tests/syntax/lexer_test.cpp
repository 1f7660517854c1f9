#include "base/syntax/source_file.h"

#include <catch2/catch.hpp>

using namespace gpucompat;

namespace {

std::string words(const std::string& text) {
    const SourceFile file("a.c", text);
    std::string all;
    for (const Token& token : file.tokens()) {
        all.append(token.text).append("|");
    }
    return all;
}

} // namespace

TEST_CASE("literals and comments hide what is in them") {
    CHECK(words(R"-(f("a\")", ')' /* ) */) // x)-") == R"-(f|(|"a\")"|,|')'|)|)-");
    CHECK(words("R\"x(a)\"\n#b)x\" c") == "R\"x(a)\"\n#b)x\"|c|");
    CHECK(words("1'000+1e+3 u8\"a\"") == "1'000|+|1e+3|u8\"a\"|");
    CHECK(words("// a \\\r\n b\nc") == "c|");
    CHECK(words("#error don't\nint") == "#|error|don|'t|int|");
    CHECK(words("#include <a//b.h>\na<b>c") == "#|include|<a//b.h>|a|<|b|>|c|");
}

TEST_CASE("a directive runs over its continuation lines") {
    const SourceFile file("a.c", "\xEF\xBB\xBF# define A(x) \\\r\n  (x /*\n*/ + 1)\r\nf(\n#if (\n)\r\n");
    REQUIRE(file.directives().size() == 2);
    const Directive& define = file.directives()[0];
    CHECK(define.name == "define");
    CHECK(file.joined(define.first_token, define.end_token) == "A(x) (x + 1)");
    CHECK(file.column_of(define.begin) == 1);
    CHECK(file.line_text(4) == "f(");
    const std::size_t open = file.token_at(file.offset_of(4, 2));
    CHECK(file.matching_bracket(open) == file.tokens().size() - 1);
    CHECK(file.matching_bracket(file.tokens().size() - 1) == open);
}

TEST_CASE("a table of numbers can be dropped but for its first, and a directive's cannot") {
    const SourceFile file("a.c", "#if 1 - 2\nint a[] = {1, -2,\n0x3, N, 4,\n#else 5, 6\n};", Tables::dropped);
    CHECK(file.joined(0, file.tokens().size()) == "#if 1 - 2 int a[] = {1 N, 4 #else 5, 6 };");
}
