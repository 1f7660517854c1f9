#include "fix/snippet.h"

#include <catch2/catch.hpp>

#include <random>

using namespace gpucompat;
using namespace gpucompat::test::snippets;
using Catch::Contains;
using Catch::StartsWith;

TEST_CASE("one spelling that serves every release needs no guard", "[rewrite]") {
    CHECK(rewrite({.text = "int a = ^cudaThreadExit();", .kind = FindingKind::missing_name}).text ==
          "int a = cudaDeviceReset();");
    CHECK(rewrite({in_function("  CHECK(^cuGraphInstantiate(&e,\n                           g, 0));"), "cuda@11.8"})
              .text ==
          in_function("  CHECK(cuGraphInstantiateWithFlags(&e,\n                                    g, 0));"));
}

TEST_CASE("a simple statement is guarded whole, with its comments", "[rewrite]") {
    CHECK(
        rewrite({in_function("  if (x)\n    CHECK(^cuCtxCreate(&c, /* a, b) */ 0, d)); // why")}).text ==
        in_function("  if (x)\n#if CUDA_VERSION >= 13000\n    CHECK(cuCtxCreate(&c, NULL, /* a, b) */ 0, d)); // why\n"
                    "#else\n    CHECK(cuCtxCreate(&c, /* a, b) */ 0, d)); // why\n#endif"));
}

TEST_CASE("the new form is rewritten for old releases, and a template's commas part no arguments", "[rewrite]") {
    CHECK(rewrite({in_function("  ^cuCtxCreate(&c, nullptr, f<1, 2>(), d);"), "cuda@12.4"}).text ==
          in_function("#if CUDA_VERSION >= 13000\n  cuCtxCreate(&c, nullptr, f<1, 2>(), d);\n#else\n"
                      "  cuCtxCreate(&c, f<1, 2>(), d);\n#endif"));
    CHECK_THAT(rewrite({in_function("  ^cuCtxCreate(&c, &parameters, 0, d);"), "cuda@12.4"}).text, StartsWith("none"));
}

TEST_CASE("without guards, a rewrite takes the targets' own form", "[rewrite]") {
    CHECK(rewrite({.text = "#define M ^cuCtxCreate(&c, 0, d)\n", .portability = Portability::targets_only}).text ==
          "#define M cuCtxCreate(&c, NULL, 0, d)\n");
}

TEST_CASE("a wrapper goes before the function and its comment, indented as the file is", "[rewrite]") {
    CHECK(rewrite({"#include <cuda.h>\n\n/* Opens. */\nint f(void)\n{\n\tif (1) if (^cuCtxCreate(&c, 0, "
                   "d))\n\t\treturn 1;\n}\n"})
              .text ==
          "#include <cuda.h>\n\n"
          "static inline CUresult compat_cuCtxCreate(CUcontext *context, unsigned int flags, CUdevice device)\n"
          "{\n#if CUDA_VERSION >= 13000\n\treturn cuCtxCreate(context, NULL, flags, device);\n#else\n"
          "\treturn cuCtxCreate(context, flags, device);\n#endif\n}\n\n"
          "/* Opens. */\nint f(void)\n{\n\tif (1) if (compat_cuCtxCreate(&c, 0, d))\n\t\treturn 1;\n}\n");
}

TEST_CASE("a file's only use gets a local guard in the head of a block too", "[rewrite]") {
    CHECK(rewrite({"#include <cuda.h>\nvoid f() {\n  switch (^cuCtxCreate(&c, 0, d)) {\n  }\n}\n"}).text ==
          "#include <cuda.h>\nvoid f() {\n#if CUDA_VERSION >= 13000\n  switch (cuCtxCreate(&c, NULL, 0, d)) {\n#else\n"
          "  switch (cuCtxCreate(&c, 0, d)) {\n#endif\n  }\n}\n");
}

TEST_CASE("a wrapper stands in wherever a guard cannot", "[rewrite]") {
    const std::string body =
        GENERATE(as<std::string>(), "  RUN([&] {\n    ^cuCtxCreate(&c, 0, d);\n  });", "  a(); ^cuCtxCreate(&c, 0, d);",
                 "  for (; ^cuCtxCreate(&c, 0, d);)\n    ;", "  p = &^cuCtxCreate;",
                 "#define M(...) ^cuCtxCreate(__VA_ARGS__)", "  ^cuCtxCreate(&c,\n#if A\n 1,\n#else\n 0,\n#endif\n d);",
                 "  ^cuCtxCreate(&a, 0, d);\n  ^cuCtxCreate(&b, 0, d);\n  ^cuCtxCreate(&c, 0, d);");
    const std::string text = rewrite({in_function(body)}).text;
    CHECK_THAT(text, Catch::EndsWith("int f(void)\n{\n" + replaced(body, "^", "compat_") + "\n}\n"));
    CHECK(text.find("static inline") == text.rfind("static inline"));
}

TEST_CASE("a wrapper is left out of the builds that leave out its sites", "[rewrite]") {
    CHECK_THAT(rewrite({in_function("#ifndef GPU\n#elif A || B\n  if (^cuCtxCreate(&c, 0, d)) {}\n#endif")}).text,
               Contains("#if !(!defined(GPU)) && (A || B)\nstatic inline"));
}

TEST_CASE("a wrapper goes outside namespaces, and takes a name that is free", "[rewrite]") {
    CHECK_THAT(
        rewrite({.text = "#include <cuda.h>\nint compat_io_cuCtxCreate;\nnamespace a {\nauto p = ^cuCtxCreate;\n}\n",
                 .name = "io.hpp"})
            .text,
        Contains("}\n\nnamespace a {\nauto p = compat_io_cuCtxCreate_2;"));
}

TEST_CASE("arguments can change places", "[rewrite]") {
    CHECK(rewrite(
              {"int a = cub::^SHFL_IDX_SYNC(w, lane, mask);", "cuda@13.0", FindingKind::missing_name, "cub::", "a.cu"})
              .text == "int a = __shfl_sync(mask, (unsigned int)w, lane);");
}

TEST_CASE("an argument with an effect is never repeated", "[rewrite]") {
    const auto trmm = [](const std::string& b) {
        return rewrite({in_function("  ^hipblasStrmm(h, s, u, t, d, m, n, &one, a, lda, " + b + ", ldb);"), "rocm@6.4"})
            .text;
    };
    CHECK_THAT(trmm("b + 1"), Contains("b + 1, ldb, b + 1, ldb);"));
    CHECK_THAT(trmm("b++"), Contains("compat_hipblasStrmm(h, s, u, t, d, m, n, &one, a, lda, b++, ldb);"));
}

TEST_CASE("safety can rest on an argument being null", "[rewrite]") {
    CHECK(rewrite({in_function("  ^cuGraphInstantiate(&e, g, (CUgraphNode *)0, NULL, 0u);")}).caveat.empty());
    CHECK_THAT(rewrite({in_function("  ^cuGraphInstantiate(&e, g, &n, log, 64);")}).caveat,
               Contains("log stays empty"));
    CHECK(rewrite({in_function("  ^cuGraphGetEdges(g, NULL, NULL, &n);")}).caveat.empty());
    CHECK_THAT(
        rewrite({in_function("  ^cuGraphGetEdges(g, NULL, NULL, &n);\n  ^cuGraphGetEdges(g, a, b, &n);")}).caveat,
        Contains("unsafe rewrite on line 6"));
}

TEST_CASE("an output that nothing reads may be lost safely", "[rewrite]") {
    const auto caveat = [](const std::string& before, const std::string& after) {
        return rewrite({in_function(before + "\n  ^cuGraphInstantiate(&e, g, &n, log, sizeof log);\n" + after)}).caveat;
    };
    CHECK(caveat("char log[64];", "").empty());
    CHECK_FALSE(caveat("char log[64];", "puts(log);").empty());
    CHECK_FALSE(caveat("char *log = shared;", "").empty());
}

TEST_CASE("a test of a renamed platform macro is widened only if it governs the error", "[rewrite]") {
    const auto widened = [](const std::string& text) {
        return rewrite({text, "rocm@6.4", FindingKind::missing_name}).text;
    };
    CHECK(widened("#ifdef __HIP_PLATFORM_HCC__\nint own;\n#endif\nint a = ^own;\n") ==
          "#if defined(__HIP_PLATFORM_HCC__) || defined(__HIP_PLATFORM_AMD__)\nint own;\n#endif\nint a = own;\n");
    CHECK_THAT(widened("#if A && !defined(__HIP_PLATFORM_HCC__)\nint a = ^other;\n#endif\n"),
               StartsWith("#if A && !(defined(__HIP_PLATFORM_HCC__) || defined(__HIP_PLATFORM_AMD__))\n"));
    CHECK_THAT(widened("#ifdef __HIP_PLATFORM_HCC__\nint own;\n#endif\nint a = ^other;\n"), StartsWith("none"));
}

TEST_CASE("a renumbered enumeration is safe only where it is never a number", "[rewrite]") {
    const auto [body, safe] = GENERATE(table<std::string, bool>({
        {"return a->^memoryType == hipMemoryTypeHost;", true},
        {"if (hipMemoryTypeHost != (a[i].^memoryType)) {}", true},
        {"switch (a.^memoryType) { case hipMemoryTypeHost: break; }", true},
        {"auto t = a.^memoryType; return t == hipMemoryTypeHost;", true},
        {"return a.^memoryType == 1;", false},
        {"switch (a.^memoryType) { case 0: break; }", false},
        {"auto t = a.^memoryType; return names[t];", false},
        {"return a.^memoryType;", false},
        {"log(a.^memoryType);", false},
    }));
    CAPTURE(body);
    const Rewritten result =
        rewrite({in_function(body), "rocm@6.4", FindingKind::missing_member, "hipPointerAttribute_t::"});
    CHECK_THAT(result.text, Contains("HIP_VERSION >= 60000000"));
    CHECK(result.caveat.empty() == safe);
}

TEST_CASE("a removed property is read another way, and never written", "[rewrite]") {
    CHECK_THAT(read_of("  if (q->^deviceOverlap) {}").text, Contains("if (q->asyncEngineCount > 0 ? 1 : 0) {}"));
    CHECK_THAT(read_of("p.^clockRate = 1;").text, StartsWith("none"));
}

TEST_CASE("a base class is dropped unless its typedefs are used", "[rewrite]") {
    const auto without = [](const std::string& text) {
        return rewrite({text, "cuda@13.0", FindingKind::missing_name, "thrust::", "a.cu"}).text;
    };
    CHECK(without("struct f : public thrust::^unary_function<v<int>, v<int>> {};") == "struct f {};");
    CHECK(without("struct f : thrust::^binary_function<a, b, c>, g {};") == "struct f : g {};");
    CHECK_THAT(without("struct f : thrust::^unary_function<a, b> { result_type r; };"),
               Contains("struct f : compat_unary_function<a, b> {"));
}

TEST_CASE("a guard's macro is included where nothing implies it", "[rewrite]") {
    CHECK_THAT(
        rewrite({.text = "#include <vector_types.h>\nvoid f(^double4 *a) {}\n", .kind = FindingKind::deprecated}).text,
        StartsWith("#include <vector_types.h>\n#include <cuda_runtime_api.h>\n\n#if CUDART_VERSION >= 13000\n"));
}

TEST_CASE("a guard that is at fault is corrected once, and the use is left alone", "[rewrite]") {
    const std::string text =
        "#if CUDA_VERSION >= 130000\nb();\n#else\n^cuCtxCreate(&c, 0, d);\n^cuCtxCreate(&e, 0, d);\n#endif\n";
    const Rewritten result = rewrite(
        {.text = text,
         .guard = GuardFault{GuardFaultKind::wrong_encoding, "CUDA_VERSION", {"a.c", 1, 21}, "130000", "13000", ""}});
    CHECK(result.text == replaced(replaced(text, "^", ""), "130000", "13000"));
    CHECK(result.caveat.empty());
    CHECK_THAT(
        rewrite({.text = text,
                 .guard = GuardFault{GuardFaultKind::undefined_macro, "ROCM_VERSION", {"a.c", 1, 5}, "", "", ""}})
            .text,
        StartsWith("none: the source is right"));
}

TEST_CASE("a use is put under the condition of its declaration", "[rewrite]") {
    const GuardFault fault = {GuardFaultKind::narrower_declaration, "V", {"a.c", 1, 1}, "", "", "defined(NEW)"};
    const auto narrowed = [&](const std::string& body) {
        return rewrite({.text = in_function(body), .kind = FindingKind::missing_name, .guard = fault}).text;
    };
    CHECK(narrowed("#ifdef GPU // on\n  ^a();\n  ^b();\n#endif") ==
          in_function("#if defined(GPU) && defined(NEW) // on\n  a();\n  b();\n#endif"));
    CHECK(narrowed("  if (x)\n    ^a();\n  b();") ==
          in_function("#if defined(NEW)\n  if (x)\n    a();\n#endif\n  b();"));
}

TEST_CASE("a file's byte-order mark and line ends are kept", "[rewrite]") {
    const std::string text = in_function("  ^cuCtxCreate(&c, 0, d); /* é */\n  if (^cuMemAdvise(p, n, a, d)) {}");
    const auto saved = [](const std::string& clean) { return "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"); };
    CHECK(rewrite({saved(text)}).text == saved(rewrite({text}).text));
}

TEST_CASE("whatever surrounds a site, its rewrite keeps the other tokens in order", "[rewrite]") {
    const std::vector<std::string> pieces = {
        "(",         ")",     "{",  "}",         "[",         "<",          ">",
        ";",         ",",     "\n", "\n#if A\n", "\n#else\n", "\n#endif\n", "\n#define M(",
        "if ",       "case ", "x",  ".",         "/*",        "*/",         "=",
        "(a, b, c)", "p."};
    std::mt19937 random(Catch::rngSeed());
    const auto noise = [&] {
        std::string text;
        for (unsigned count = random() % 8; count > 0; --count) {
            text += pieces[random() % pieces.size()];
        }
        return text;
    };
    for (int i = 0; i < 150; ++i) {
        std::string text = "first;\n" + noise() + "/**/ " + (i % 2 == 0 ? "^cuCtxCreate " : "p.^clockRate ");
        text += noise() + " last";
        CAPTURE(text);
        const std::string after =
            (i % 2 == 0 ? rewrite({text})
                        : rewrite({.text = text, .kind = FindingKind::missing_member, .owner = "cudaDeviceProp::"}))
                .text;
        CHECK_THAT(after, StartsWith("none") || (Contains("first;\n") && Contains(" last")));
    }
}
