#include "frontend/parse/reuse/body.h"
#include "frontend/parsing.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

std::size_t bodies_parsed(const BodyMemory& memory) {
    return memory.bodies.back().size() - 1;
}

} // namespace

TEST_CASE("a body that the difference between two parses cannot reach is parsed once, and shows the same") {
    Source source{
        {{"sdk/gpu.h", "struct Props { int rate; };\nint query(Props*);\n#if NEW\nint added();\n#endif\n"
                       "template <class F> int apply(F f) { return f(Props()); }\n"},
         {"main.cpp", "#include <gpu.h>\nint rate() { Props p; return [&] { return query(&p); }() + p.rate; }\n"
                      "struct Own { int get() { return query(&p); } Props p; };\n"
                      "struct Read { template <class T> int operator()(T t) { return t.rate; } };\n"
                      "int through() { return apply(Read()); }\n"}}};
    BodyMemory memory;
    for (const char* const flag : {"-DNEW=0", "-DNEW=1"}) {
        ParseRequest request = source.request({flag});
        const Facts plain = parse(request);
        request.memory = &memory;
        CHECK(lines_of(parse(request)) == lines_of(plain));
    }
    // The template, and the function that asks for an instance.
    CHECK(bodies_parsed(memory) == 2);
}

TEST_CASE("a body that compiled is parsed again where anything that it leads to differs") {
    // The header before, the header after, and the code that only the first suits.
    const auto [before, after, code] = GENERATE(table<std::string, std::string, std::string>({
        {"int f(int);", "int f(int, int);", "int g() { return f(1); }"},
        {"int f(long);", "int f(long); int f(short);", "int g() { return f(1); }"},
        {"#define N 1", "#define N )", "int g() { return N; }"},
        {"#define CAT(a) a##1\nint v1;", "#define CAT(a) a##1\nint v2;", "int g() { return CAT(v); }"},
        {"struct S; S* get(); struct S { int a; };", "struct S; S* get(); struct S { int b; };",
         "int g() { return get()->a; }"},
        {"typedef struct S T; struct S { int a; };", "typedef struct S T;", "int g(T* t) { return t->a; }"},
        {"struct I { int a; }; struct S { I i; };", "struct I { long a; }; struct S { I i; };",
         "void g() { static_assert(sizeof(S) == 4); }"},
        {"enum { a, b };", "enum { a, c, b };", "void g() { static_assert(b == 1); }"},
        {"struct S {}; S operator+(S, S);", "struct S {};", "S g(S s) { return s + s; }"},
        {"struct S {}; template <class T> T operator-(T t);", "struct S {};", "S g(S s) { return -s; }"},
        {"struct R {}; int* begin(R); int* end(R);", "struct R {};", "void g(R r) { for (int i : r) (void)i; }"},
        {"struct S { S(int); }; struct P { P(S); }; struct X {}; struct Q { Q(X); }; int operator*(Q);",
         "struct X {}; struct Q { Q(X); };", "int g(X x) { return *x; }"},
        {"namespace n { int v; } using namespace n;", "namespace n { int v; }", "int g() { return v; }"},
        {"namespace n { int v; }", "namespace m { int v; } namespace n {}", "int g() { return n::v; }"},
        {"#pragma pack(1)", "", "void g() { struct S { char c; int i; }; static_assert(sizeof(S) == 5); }"},
        {"[[deprecated]] int f();\n#define HUSH _Pragma(\"GCC diagnostic ignored \\\"-Wdeprecated-declarations\\\"\")",
         "[[deprecated]] int f();\n#define HUSH",
         "int g() { _Pragma(\"GCC diagnostic push\") HUSH return f(); _Pragma(\"GCC diagnostic pop\") }"},
        {"int f();", "int f() __attribute__((deprecated));", "int g() { return f(); }"},
        {"struct S {};", "struct S {} __attribute__((aligned(8)));", "void g() { static_assert(alignof(S) == 1); }"},
        {"constexpr int f() { return 1; }", "constexpr int f() { return 2; }", "void g() { static_assert(f() == 1); }"},
        {"typedef int T;", "typedef void* T;", "struct Own { int g() { return later * 2; } T later; };"},
        {"template <class T> int f(T t) { return t; }", "template <class T> int f(T t) { return *t; }",
         "int g() { return f(1); }"},
        {"struct S { int a; };", "struct S {};",
         "template <class T> int f(T t) { return t.a; }\nint g() { return f(S()); }"},
        {"struct S {};\n#define LATER int use(S);", "struct S {};\n#define LATER",
         "template <class T> int f(T t) { return use(t); }\nint g() { return f(S()); }\nLATER"},
        {"struct S { int a; };", "struct S {};",
         "template <class T> struct H { ~H() { T().a; } };\nvoid g() { H<S> h; }"},
        {"struct S { int a; };", "struct S {};",
         "template <class T> int value = T().a;\ntemplate <class T> struct H { static int n; };\ntemplate <class T> "
         "int H<T>::n = T().a;\nint g() { return H<S>::n; }"},
        {"struct S { int a; };", "struct S {};",
         "template <class T> int f(T t) { return t.a; }\ntemplate <class T> int h(T t) { return f(t); }\ntemplate int "
         "h(S);"},
        {"struct S { int a; };", "struct S {};",
         "template <class T> int f(T t) { return t.a; }\ntemplate <class T> auto h(T t) { return f(t); }\nint g() { "
         "return h(S()); }"},
    }));
    CAPTURE(before, after, code);
    Source source{{{"main.cpp", "#include <gpu.h>\n" + code + '\n'}}};
    BodyMemory memory;
    ParseRequest request = source.request();
    request.memory = &memory;
    source.tree.write("sdk/gpu.h", before + '\n');
    REQUIRE(parse(request).diagnostics.empty());
    source.tree.write("sdk/gpu.h", after + '\n');
    CHECK_FALSE(parse(request).diagnostics.empty());
}

TEST_CASE("HIP's error for a function of both sides is found through a body that was seen before") {
    Source source{{{"main.cpp", "__attribute__((host)) void on_host();\n"
                                "__attribute__((host, device)) inline void both() { INNER; }\n"
                                "__attribute__((device)) void user() { both(); }\n"}}};
    BodyMemory memory;
    for (const std::string inner : {"", "on_host()"}) {
        ParseRequest request =
            source.request({"-xhip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-DINNER=" + inner});
        request.memory = &memory;
        CHECK(parse(request).diagnostics.empty() == inner.empty());
    }
}
