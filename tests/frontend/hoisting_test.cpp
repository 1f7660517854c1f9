#include "frontend/parse/precompile/precompiled.h"
#include "frontend/parsing.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

TEST_CASE("standard headers that a source lacks serve it only where it can do without them", "[precompile]") {
    Source source;
    const ParseRequest request = source.request();
    const auto saved = source.tree.path() / "layer.pch";
    const Precompiled layer = precompile(
        request, {nullptr, Precompiled::Origin::standard, {"iosfwd", "cstdlib", "cstdint", "string"}, saved, saved});
    for (const auto& [text, is_served] : std::map<std::string, bool>{
             {"std::size_t n;\n", true},
             {"template <class T> T sum(T a, T b) { return a + b; }\nusing namespace std;\n", true},
             {"using namespace std;\ntemplate <class T> T sum(T a, T b) { return a + b; }\n", true},
             {"#include <not_installed.h>\nint n;\n", true},
             {"#include <stdint.h>\nstd::uint32_t n;\n", false},
             {"int f() { return EXIT_FAILURE; }\n", false},
             {"#define npos 1\n#include <string>\n", false},
             {"namespace inner {\n#include <cstdint>\n}\n", false},
             {"using namespace std;\ntemplate <class T> auto text(T a) { return to_string(a); }\n", false},
         }) {
        CAPTURE(text);
        source.tree.write("main.cpp", "#include <iosfwd>\n" + text);
        CHECK(parse_after(layer, request).has_value() == is_served);
    }
}

TEST_CASE("a precompiled header does not serve a source that defines a macro for it", "[precompile]") {
    const auto [text, is_served] = GENERATE(table<std::string, bool>({
        {"#define WIDE 1\n#include <gpu.h>\nint n = wide;\n", false},
        {"#define OTHER 1\n#include <gpu.h>\n", true},
        {"#include <gpu.h>\n#define WIDE 1\n", true},
    }));
    CAPTURE(text);
    Source source{{{"sdk/gpu.h", "#pragma once\n#if WIDE\nextern int wide;\n#endif\n"}, {"main.cpp", text}}};
    const ParseRequest request = source.request();
    const auto saved = source.tree.path() / "layer.pch";
    const Precompiled layer = precompile(request, {nullptr, Precompiled::Origin::ordered, {"gpu.h"}, saved, saved});
    CHECK(parse_after(layer, request).has_value() == is_served);
}

TEST_CASE("a library's bodies are parsed where the project instantiates them, or its macro reaches them") {
    const auto [text, fails] = GENERATE(table<std::string, bool>({
        {"#include \"lib/a.h\"\n", false},
        {"#include \"lib/a.h\"\nint n = twice(1);\n", false},
        {"#include \"lib/a.h\"\nint* p = twice(static_cast<int*>(nullptr));\n", true},
        {"#define local 1\n#include \"lib/a.h\"\n", true},
        // It must not see what is declared after it.
        {"#include \"lib/a.h\"\nnamespace own { int one(); }\nusing namespace own;\nint n = twice(1);\n", false},
    }));
    CAPTURE(text);
    Source source{{{"lib/a.h", "inline int one() { int local = 1; return local; }\n"
                               "template <class T> T twice(T t) { return t * (one() + 1); }\n"},
                   {"main.cpp", text}}};
    CHECK(parse(source.request()).diagnostics.empty() != fails);
}
