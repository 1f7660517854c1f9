#include "fix/snippet.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test::snippets;
using Catch::Contains;
using Catch::StartsWith;

namespace {

Rewritten renamed(const std::string& text, const std::string& name = "a.c",
                  const std::map<std::string, std::string>& others = {}) {
    return rewrite({.text = text, .kind = FindingKind::missing_name, .name = name, .others = others});
}

const std::string port = "#ifdef USE_HIP\n#define cudaSuccess hipSuccess\n#define cudaDeviceProp hipDeviceProp_t\n"
                         "#define cudaThreadSynchronize hipDeviceSynchronize\n#define cudaMemAdvise hipMemAdvise\n"
                         "#else\n#include <cuda_runtime.h>\n#endif\n";

/// What a build for the other backend compiles of `text`.
std::string ported(const std::string& text) {
    const test::Tree tree{{"a.c", text}, {"port.h", port}};
    const ProcessResult result =
        run_process({"gcc", "-E", "-P", "-Wundef", "-Werror", "-DUSE_HIP", "a.c"}, tree.path());
    std::string code = result.err + result.out;
    std::erase_if(code, [](char c) { return c == ' ' || c == '\n'; });
    return code;
}

} // namespace

TEST_CASE("a member that is written elsewhere is not safely read another way", "[rewrite]") {
    CHECK_THAT(read_of("p.^deviceOverlap = 0;\nuse(p.^deviceOverlap);").caveat, Contains("also writes"));
}

TEST_CASE("a function whose name a macro quotes or pastes is not safely renamed", "[rewrite]") {
    const auto [text, is_safe] = GENERATE(table<std::string, bool>({
        {"#define LOAD(f) look_up(#f)\nvoid *p = LOAD(^cudaThreadExit);", false},
        {"#define S(f) #f\n#define LOAD(a, f) look_up(S(f))\nvoid *p = LOAD(1, ^cudaThreadExit);", false},
        {"#define LOAD(f) real_##f\nvoid *p = LOAD(^cudaThreadExit);", false},
        {"#define LOAD(f) look_up(1, &f##_v2)\nvoid *p = LOAD(^cudaThreadExit);", false},
        {"#define ALL(each) each(^cudaThreadExit)\n", false},
        {"#define S(f) #f\n#define LOAD(f) S(f)\n#define END ^cudaThreadExit\nvoid *p = LOAD(END);", false},
        {"void *p = UNSEEN(^cudaThreadExit);", false},
        {"#define CALL(f, name) check(f(), #name)\nint a = CALL(^cudaThreadExit, end);", true},
        {"#define CHECK(call) check(call, #call)\nint a = CHECK(^cudaThreadExit());", true},
        {"int a = at_end(^cudaThreadExit);", true},
    }));
    CAPTURE(text);
    CHECK(renamed(text).caveat.empty() == is_safe);
}

TEST_CASE("a new name is not left to the project's macro, member or local", "[rewrite]") {
    const std::string use = "int stop(void) { return ^cudaThreadExit(); }\n";
    const std::string macro = "#define cudaDeviceReset() stop()\n";
    CHECK_THAT(renamed("#include \"b.h\"\n" + use, "a.c", {{"b.h", macro}}).text,
               Contains("none") && Contains("b.h:1"));
    CHECK_THAT(renamed(use, "a.h", {{"b.c", macro + "#include \"a.h\"\n"}}).caveat, Contains("b.c:1"));
    CHECK(renamed(use, "a.c", {{"unrelated.c", macro}}).caveat.empty());
    CHECK_THAT(renamed("struct A { int cudaDeviceReset() { return ^cudaThreadExit(); } };", "a.cpp").text,
               Contains("return ::cudaDeviceReset();"));
    CHECK_THAT(renamed("int f(int (*cudaDeviceReset)(void)) { return ^cudaThreadExit(); }").text, StartsWith("none"));
    CHECK(renamed("int f(void) { if (x) cudaDeviceReset(); return ^cudaThreadExit(); }").caveat.empty());
}

TEST_CASE("a port to another backend compiles what it did before", "[rewrite]") {
    const auto [body, kind, owner] = GENERATE(table<std::string, FindingKind, std::string>({
        {"  ^cudaThreadSynchronize();", FindingKind::missing_name, ""},
        {"  if (^cudaThreadSynchronize()) {}", FindingKind::missing_name, ""},
        {"  ^cudaMemAdvise(p, 1, a, d);", FindingKind::signature, ""},
        {"  cudaDeviceProp p;\n  cudaGetDeviceProperties(&p, 0);\n  use(p.^clockRate);", FindingKind::missing_member,
         "cudaDeviceProp::"},
        {"  use(p.^deviceOverlap);", FindingKind::missing_member, "cudaDeviceProp::"},
    }));
    const std::string text = "#include \"port.h\"\nvoid f(void)\n{\n" + body + "\n}\n";
    const Rewritten result = rewrite(
        {.text = text, .kind = kind, .owner = owner, .others = {{"port.h", port}}, .filled_at = Place{"a.c", 5, 3}});
    CAPTURE(result.text);
    CHECK_THAT(result.text, Contains("defined(CUDART_VERSION)"));
    CHECK(result.caveat.empty());
    CHECK(ported(result.text) == ported(replaced(text, "^", "")));
}

TEST_CASE("a header whose macro needs a wrapper still serves files without the toolkit", "[rewrite]") {
    const Rewritten result =
        rewrite({.text = "#define WARM(p) ^cudaMemPrefetchAsync(p, 1, 0)\nint ready;\n", .name = "a.h"});
    CHECK_THAT(result.text, Contains("static inline"));
    CHECK(ported(result.text) == "intready;");
}

TEST_CASE("a wrapper has the parameters of the releases that are checked, not those of the function's first",
          "[rewrite]") {
    CHECK_THAT(rewrite({.text = in_function("use(^cudaGraphAddDependencies);")}).text,
               Contains("const cudaGraphNode_t *from"));
}

TEST_CASE("an entry point's alias becomes what it stood for longest", "[rewrite]") {
    const Rewritten result = renamed("^PFN_cuMemAdvise advise;");
    CHECK(result.text == "PFN_cuMemAdvise_v8000 advise;");
    CHECK(result.caveat.empty());
    const std::string look_up = "\nint s = cuGetProcAddress(name, &f, CUDA_VERSION, 0, 0);";
    CHECK_THAT(renamed("^PFN_cuMemAdvise f;" + look_up).caveat, Contains("later function"));
    CHECK(renamed("^PFN_cuInit f;" + look_up).caveat.empty());
}

TEST_CASE("CUB's Min and Max keep their answer for NaN", "[rewrite]") {
    const std::string text = rewrite({"float a = cub::^Max()(x, y), b = cub::^Min()(x, y);", "cuda@13.0",
                                      FindingKind::missing_name, "cub::", "a.cu"})
                                 .text;
    CHECK_THAT(text, Contains("return b > a ? b : a;") && Contains("return b < a ? b : a;") &&
                         Contains("typedef cub::Max compat_Max;"));
}

TEST_CASE("texture references are converted with all their uses, or not at all", "[rewrite]") {
    const std::string declared = "^texture<float, 2> image;\n";
    const std::string text =
        renamed(declared + "void f() {\n  image.normalized = 1;\n  cudaBindTextureToArray(&image, a, &d);\n"
                           "  image.filterMode = m;\n  image.normalized = 0;\n  k<<<1, 1>>>();\n}\n",
                "a.cu")
            .text;
    CHECK(text ==
          "#include \"compat_texture.cuh\"\n\nstatic __constant__ compat_texture<float, 2> image;\n"
          "void f() {\n  compat_modes(image).normalized = 1;\n  compat_cudaBindTextureToArray(image, a, &d);\n"
          "  compat_modes(image).filterMode = m;\n  compat_modes(image).normalized = 0;\n  compat_update(image);\n"
          "  k<<<1, 1>>>();\n}\n");
    for (const std::string between : {"if (bound) return;", "draw();", "if (again)"}) {
        const std::string body = "  image.filterMode = m;\n  " + between + "\n  cudaBindTextureToArray(image, a);\n";
        CHECK_THAT(renamed(declared + "void f() {\n" + body + "}\n", "a.cu").text,
                   Contains("filterMode = m;\n  compat_update(image);\n"));
    }
    CHECK_THAT(renamed(declared + "const textureReference *r = &image;", "a.cu").text,
               Contains("const compat_textureReference *r = &image;"));
    CHECK_THAT(renamed(declared + "\nstruct A { static texture<int> ref; };", "a.cu").text,
               Contains("where a reference is a static member of a class"));
}

TEST_CASE("a warp intrinsic gets a mask only unsafely", "[rewrite]") {
    const Rewritten result = renamed("int a = ^__ballot(x > 1), b = ^__shfl_down(v, 1, 16);", "a.cu");
    CHECK(result.text ==
          "int a = __ballot_sync(__activemask(), x > 1), b = __shfl_down_sync(__activemask(), v, 1, 16);");
    CHECK_THAT(result.caveat, Contains("run together"));
}
