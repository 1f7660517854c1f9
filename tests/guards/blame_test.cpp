#include "base/syntax/text.h"
#include "guards/scene.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;
using test::Scene;

namespace {

const std::string cuda = "#include <cuda.h>\n";
const std::string runtime = "#include <cuda_runtime_api.h>\n";
const std::string hip = "#include <hip/hip_runtime_api.h>\n";
const std::string numbers = cuda + "#define MAJOR (CUDA_VERSION / 1000)\n#define MINOR (CUDA_VERSION % 1000 / 10)\n";

/// In `code`, «» enclose what only CUDA 12 and later compile.
std::string from_12(const std::string& code) {
    return cuda + replaced(replaced(code, "«", "\n#if CUDA_VERSION >= 12000\n"), "»", "\n#endif\n");
}

} // namespace

TEST_CASE("a missing name is traced through macros to the version test", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const std::map<std::string, std::string> headers = {
        {"toolkit.h", cuda + "#define TOOLKIT CUDA_VERSION\n#define HAS_GRAPHS (TOOLKIT >= 12000)\n"},
        {"plan.h", "#include \"toolkit.h\"\n#if HAS_GRAPHS && !defined(SMALL)\n#define REPLAY\n#endif\n"
                   "struct Plan {\n#ifdef REPLAY\nint graph;\nint runs;\n#endif\n};\n"}};
    const std::string main = "#include \"plan.h\"\nint f(Plan p) { return p.@graph + p.runs; }\n";
    // The same project as an editor on Windows saves it.
    std::map<std::string, std::string> saved = headers;
    for (auto& [name, text] : saved) {
        text = "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n");
    }
    const Scene scene("cuda@11.8", main, GENERATE(false, true) ? saved : headers);
    Finding graph = scene.error(FindingKind::missing_member, "Plan::graph");
    Finding runs = scene.error(FindingKind::missing_member, "Plan::runs");
    REQUIRE(scene.guards().trace_missing_name(graph));
    REQUIRE(scene.guards().trace_missing_name(runs));
    CHECK(graph.message == "Plan::graph is declared only on CUDA 12.0 and later, but used on CUDA 10.0 and later");
    CHECK(test::note_places(graph) ==
          std::vector<std::string>{"plan.h:7", "plan.h:6", "plan.h:3", "plan.h:2", "toolkit.h:2", "toolkit.h:3"});
    CHECK_THAT(graph.notes.back().message, Contains("tests CUDA_VERSION"));
    CHECK_FALSE(graph.cause.empty());
    CHECK(graph.cause == runs.cause);
    CHECK(graph.guard->kind == GuardFaultKind::narrower_declaration);
    CHECK(graph.guard->declared_when == "defined(REPLAY)");
}

TEST_CASE("each form of declaration is found in skipped code, and a mere use is none", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene scene("cuda@11.8", from_12(R"(
        #define MAKE(x) int made_##x()
        «typedef struct { int a; } record_t; using alias_t = int; struct Tag final {}; namespace space {}
         int first, second = 2, *third; void (*callback)(int); const char* const names[] = {used1, used2};
         template <class T = int> T* generic(T); MAKE(here); using outer::imported; std::vector<int> list;
         #define CONSTANT 1
         #define KINDS(X) X(listed)
         #define FIELDS int in_macro;
         const used3 value = used4 * used5; void other(int parameter) { int local = used6(used7); return used8; }»
        enum Colour { red, «green = 2, blue» };
        class Queue { public: «Queue(int); bool ready() const { return a && used9; } unsigned bits : 3;» };
        void f(int a «, int extra») { { «int inner;» } «int outer_local; used10 = 1; p->used11(); used12(a, used13);» @a; }
    )"));
    const auto is_traced = [&](const std::string& name) {
        Finding finding = scene.error(FindingKind::missing_name, name);
        return scene.guards().trace_missing_name(finding);
    };
    for (const char* name :
         {"record_t", "alias_t",      "Tag",       "space",        "first",       "second",   "third",      "callback",
          "names",    "generic",      "made_here", "imported",     "list",        "CONSTANT", "listed",     "in_macro",
          "green",    "Colour::blue", "Queue",     "Queue::ready", "Queue::bits", "extra",    "outer_local"}) {
        INFO(name);
        CHECK(is_traced(name));
    }
    for (const char* name :
         {"used1", "used2", "used3", "used4", "used5", "used6", "used7", "used8", "used9", "used10", "used11", "used12",
          "used13", "parameter", "local", "inner", "Queue::outer_local", "absent"}) {
        INFO(name);
        CHECK_FALSE(is_traced(name));
    }
}

TEST_CASE("a declaration that no release would compile is not a matter of versions", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene scene("cuda@11.8",
                      cuda + "#if defined(OPTION) && CUDA_VERSION >= 12000\nint a;\n#endif\nint b = @a;\n");
    Finding finding = scene.error(FindingKind::missing_name, "a");
    CHECK_FALSE(scene.guards().trace_missing_name(finding));
}

TEST_CASE("the condition for a use is given only where it holds there", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const auto [declaration, expected] = GENERATE(
        table<std::string, std::string>({{"#if CUDA_VERSION < 12000\n#elif MAJOR < 13 || defined(X)\nint a;\n#endif\n",
                                          "!(CUDA_VERSION < 12000) && (MAJOR < 13 || defined(X))"},
                                         {"#if MAJOR >= 12\n#include \"a.h\"\n#endif\n", "MAJOR >= 12"},
                                         {"#if MAJOR >= 12\nint a;\n#endif\n#undef MAJOR\n", ""}}));
    const Scene scene("cuda@11.8", numbers + declaration + "int b = @a;\n",
                      {{"a.h", "#ifndef A\n#define A\nint a;\n#endif\n"}});
    Finding finding = scene.error(FindingKind::missing_name, "a");
    REQUIRE(scene.guards().trace_missing_name(finding));
    CHECK(finding.guard->declared_when == expected);
}

TEST_CASE("a call that fits only a skipped overload is reported at the function's name", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene scene("cuda@11.8", from_12("int copy(int); «int copy(int, int);»int a = copy((1), @2);\n"));
    Finding finding = scene.error(FindingKind::type, "", "too many arguments");
    REQUIRE(scene.guards().trace_missing_name(finding));
    CHECK(finding.symbol == "copy");
    CHECK(finding.place.column == 9);
    CHECK_THAT(finding.message, Contains("too many arguments; another form of copy is declared only on CUDA 12.0"));
}

TEST_CASE("a declaration's guard is corrected if it is inverted, or withholds a header", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const auto [code, symbol, corrected] = GENERATE(table<std::string, std::string, std::string>(
        {{"#if CUDA_VERSION >= 12000\nint a;\n#endif\n#if CUDA_VERSION < 12000\nint b = @a;\n#endif\n", "a",
          "CUDA_VERSION < 12000"},
         {"#if CUDA_VERSION >= 12000\n#include <cuda_fp8.h>\n#endif\n#if CUDA_VERSION >= 11080\n@__nv_fp8_e4m3 "
          "a;\n#endif\n",
          "__nv_fp8_e4m3", "11080"}}));
    const Scene scene("cuda@11.8", cuda + code);
    Finding finding = scene.error(FindingKind::missing_name, symbol);
    REQUIRE(scene.guards().trace_missing_name(finding));
    CHECK(finding.guard->corrected == corrected);
}

TEST_CASE("a faulty test is blamed, with its correction", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    struct Example {
        std::string release, code, symbol;
        GuardFaultKind kind;
        std::string text, corrected;
    };
    using enum GuardFaultKind;
    const std::string in_else = "\n#else\n@x;\n#endif\n";
    const std::string in_if = "\n@x;\n#endif\n";
    const std::string from = "#define FROM(a, b) (CUDA_VERSION >= (a) * 1000 + (b) * 10)\n";
    const std::vector<Example> examples = {
        {"cuda@13.0", cuda + "#if CUDA_VERSION >= 130000" + in_else, "cuCtxCreate", wrong_encoding, "130000", "13000"},
        {"rocm@5.7", hip + "#if HIP_VERSION >= 6020" + in_if, "hipGetProcAddress", wrong_encoding, "6020", "60200000"},
        {"rocm@5.7", hip + "#if 60100 < HIP_VERSION" + in_if, "hipGetProcAddress", wrong_encoding, "60100", "60199999"},
        {"cuda@12.4", cuda + "#define V(a, b) (a * 1000 + b * 100)\n#if CUDA_VERSION < V(12, 1)" + in_if, "x",
         wrong_encoding, "1000 + b * 100", "1000 + b * 10"},
        {"cuda@13.0", numbers + "#define AT(a, b) (MAJOR >= (a) && MINOR >= (b))\n#if AT(12, 8)" + in_else, "x",
         tested_apart, "MAJOR >= (a) && MINOR >= (b)", "(MAJOR > (a) || (MAJOR == (a) && MINOR >= (b)))"},
        {"cuda@13.0", numbers + "#if MAJOR < 12 || MINOR < 8" + in_if, "x", tested_apart, "MAJOR < 12 || MINOR < 8",
         "(MAJOR < 12 || (MAJOR == 12 && MINOR < 8))"},
        {"cuda@13.0", numbers + "#if MAJOR >= 12\n#if MINOR >= 8" + in_else + "#endif\n", "x", tested_apart,
         "MINOR >= 8", "(MAJOR > 12 || MINOR >= 8)"},
        {"cuda@13.0", numbers + "#if MAJOR == 11\n#elif MAJOR == 12" + in_else, "cuCtxCreate", equality, "MAJOR == 12",
         "MAJOR >= 12"},
        {"cuda@12.4", cuda + "#if CUDA_VERSION >= 12040" + in_if, "cuStreamGetDevice", threshold, "12040", "12080"},
        {"cuda@12.4", cuda + from + "#if FROM(12, 0)" + in_if, "cuStreamGetDevice", threshold, "12, 0", "12, 8"},
        {"cuda@13.0", cuda + "#if CUDA_VERSION > 13000" + in_else, "cuCtxCreate", threshold, "13000", "12090"},
        {"cuda@11.8", cuda + "#if CUDA_VERSION < 12000" + in_if, "cuStreamGetId", threshold, "CUDA_VERSION < 12000",
         "CUDA_VERSION >= 12000"},
        {"cuda@12.4", cuda + "#if CUDA_VERSION < 12000\n#define cuStreamGetDevice(s, d) 0\n#endif\n@x;\n",
         "cuStreamGetDevice", threshold, "12000", "12080"},
        {"rocm@6.4", hip + "#if ROCM_VERSION < 50500" + in_if, "x", undefined_macro, "ROCM_VERSION", ""},
        {"rocm@6.4", hip + "#define ROCM_VERSION 50400\n#if ROCM_VERSION < 50500" + in_if, "x", conflicting_macro,
         "ROCM_VERSION", ""}};
    for (const Example& example : examples) {
        INFO(example.code);
        const Scene scene(example.release, example.code);
        Finding finding = scene.error(FindingKind::missing_name, example.symbol);
        CHECK(scene.guards().blame_guard(finding));
        const GuardFault fault = finding.guard.value_or(GuardFault());
        CHECK(fault.kind == example.kind);
        CHECK(fault.text == example.text);
        CHECK(fault.corrected == example.corrected);
        CHECK_FALSE(finding.cause.empty());
    }
}

TEST_CASE("an undefined version macro is named, with the header or the build as the remedy", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene rocm("rocm@6.4", hip + "#if ROCM_VERSION < 50500\n@x;\n#endif\n");
    Finding member = rocm.error(FindingKind::missing_member, "hipPointerAttribute_t::memoryType");
    REQUIRE(rocm.guards().blame_guard(member));
    CHECK(member.message == "it fails; ROCM_VERSION is not defined, so `#if ROCM_VERSION < 50500` reads it as 0");
    CHECK(test::note_places(member) == std::vector<std::string>{"main.cpp:2"});
    CHECK_THAT(member.details.at(0), Contains("gpucompat doctor"));
    CHECK(member.needed_header.empty());

    const Scene driver("cuda@12.4", runtime + "#if CUDA_VERSION >= 12000\nint a;\n#endif\nint b = @a;\n");
    Finding name = driver.error(FindingKind::missing_name, "a");
    REQUIRE(driver.guards().trace_missing_name(name));
    CHECK(name.needed_header == "cuda.h");
}

TEST_CASE("a test that is right is shown, and not blamed", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const auto [condition, kind] =
        GENERATE(table<std::string, FindingKind>({{"CUDA_VERSION >= 11070", FindingKind::signature},
                                                  {"CUDA_VERSION != 11020", FindingKind::signature},
                                                  {"CUDA_VERSION < 14000", FindingKind::refused}}));
    const Scene scene("cuda@12.4", cuda + "#if " + condition + "\n#include \"a.h\"\n#endif\n", {{"a.h", "@x;\n"}});
    Finding finding = scene.error(kind, "cuGetProcAddress");
    REQUIRE(scene.guards().blame_guard(finding));
    CHECK(test::note_places(finding) == std::vector<std::string>{"main.cpp:3", "main.cpp:2"});
    CHECK_FALSE(finding.guard);
    CHECK(finding.message == "it fails");
}

TEST_CASE("an error that no version test chose is left alone", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const std::string condition = GENERATE("CUDA_VERSION >= 4000", "defined(__cplusplus) || CUDA_VERSION >= 12000",
                                           "!defined(__CUDACC_VER_MAJOR__)", "HIP_VERSION < 60000000");
    INFO(condition);
    const Scene scene("cuda@12.4", cuda + "#if " + condition + "\n@x;\n#endif\n");
    Finding finding = scene.error(FindingKind::type, "x");
    CHECK_FALSE(scene.guards().blame_guard(finding));
    CHECK(finding.notes.empty());
}

TEST_CASE("an error about a type that a version test chose leads to the other definition", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene scene("cuda@11.8",
                      cuda + "struct Old {};\nstruct Same {};\n#if CUDA_VERSION >= 12000\nusing Plan = int;\n#else\n"
                             "using Plan = Old;\n#endif\nint f(Plan p) { return p.@size; }\n");
    Finding chosen = scene.error(FindingKind::missing_member, "Old::size", "no member named 'size' in 'Old'");
    REQUIRE(scene.guards().blame_chosen_definition(chosen, {"size", "Old"}));
    CHECK_THAT(chosen.message, Contains("Plan is defined otherwise on CUDA 12.0 and later"));
    Finding other = scene.error(FindingKind::missing_member, "Same::size", "no member named 'size' in 'Same'");
    CHECK_FALSE(scene.guards().blame_chosen_definition(other, {"size", "Same"}));
}
