#include "base/syntax/text.h"
#include "commands/project/header_template.h"
#include "commands/project/project.h"
#include "support/support.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <sys/stat.h>

using namespace gpucompat;
using Words = std::vector<std::string>;
namespace fs = std::filesystem;

namespace {

const std::string cuda = "#include <cuda.h>\n";
const std::string hip = "#include <hip/hip_runtime.h>\n";

Project load(const test::Tree& tree, ScanOptions options = {}) {
    fs::create_directory(tree.path() / ".git");
    options.paths.resize(std::max<size_t>(options.paths.size(), 1));
    for (fs::path& path : options.paths) {
        path = tree.path() / path;
    }
    return load_project(options, [](std::string_view name) -> std::optional<Family> {
        if (name.starts_with("hip/")) {
            return Family::rocm;
        }
        return name == "cuda.h" ? std::optional(Family::cuda) : std::nullopt;
    });
}

/// "file language arguments" for each unit, with paths relative to the root.
Words shown(const Project& project, std::vector<Unit> Project::* list = &Project::units) {
    Words lines;
    for (const Unit& unit : project.*list) {
        const std::string line = fmt::format("{} {} {}", unit.file.string(),
                                             Words{"c", "c++", "cuda", "hip"}[static_cast<size_t>(unit.language)],
                                             fmt::join(unit.arguments, " "));
        lines.emplace_back(trimmed(replaced(line, project.root.string() + "/", "")));
    }
    return lines;
}

} // namespace

TEST_CASE("a database gives the units, each way of compiling once", "[project]") {
    const test::Tree tree{{"a.c", "#include <gpu.h>\n"},
                          {"inc/gpu.h", cuda},
                          {"k.cu", ""},
                          {"h.cpp", ""},
                          {"n.cpp", cuda},
                          {"plain.c", ""},
                          {"other.cu", ""},
                          {"k2.cu", ""},
                          {"build/f.rsp", "-I../inc"},
                          {"build/CMakeCache.txt", ""}};
    tree.write("build/compile_commands.json", R"([
      {"directory": ".", "file": "../a.c", "command": "ccache /usr/bin/cc -I../inc -o a.o -c ../a.c"},
      {"directory": ".", "file": "../a.c", "arguments": ["cc", "@f.rsp", "-o", "b.o", "-c", "../a.c"]},
      {"directory": ".", "file": "../a.c", "arguments": ["env", "A=1", "g++", "@f.rsp", "-DTWO"]},
      {"directory": ".", "file": "../k.cu", "command": "/gone/cuda-12.1/bin/nvcc --options-file f.rsp -dc -arch=sm_80"},
      {"directory": ".", "file": "../n.cpp", "command": "nvcc -dc -std=c++17"},
      {"directory": ".", "file": "../h.cpp", "command": "hipcc"},
      {"directory": ".", "file": "../plain.c", "command": "cc"},
      {"directory": ".", "file": "../gone.f90", "command": "gfortran"},
      {"directory": ".", "file": "../gone.cu", "command": "nvcc"}])");
    const Project project = load(tree);
    REQUIRE(shown(project) ==
            Words{"a.c c -Iinc", "a.c c++ -Iinc -DTWO", "h.cpp hip", "k.cu cuda -Iinc -D__CUDACC_RDC__", "n.cpp c++"});
    CHECK(project.units[3].architectures == Words{"sm_80"});
    CHECK(project.units[4].compiler == Compiler::nvcc);
    CHECK(project.units[4].standard == "c++17");
    CHECK(project.named_toolkits == std::vector<fs::path>{"/gone/cuda-12.1"});
    CHECK(project.generated_directories == std::vector{tree.path() / "build"});
    CHECK(project.unlisted_sources == std::vector{tree.path() / "k2.cu", tree.path() / "other.cu"});
    REQUIRE(project.skipped.size() == 1);
    CHECK(project.skipped[0].file == tree.path() / "gone.cu");
    const Unit named = load(tree, {.paths = {"other.cu"}}).units.at(0);
    CHECK(named.flag_source == FlagSource::inferred);
    CHECK(load(tree, {.paths = {"k2.cu"}}).units.at(0).architectures == Words{"sm_80"});
}

TEST_CASE("a bad database or path is named, with the remedy", "[project]") {
    const test::Tree tree{{"a.cu", ""}, {"notes.txt", ""}};
    CHECK_THROWS_WITH(load(tree, {.paths = {"gone"}}), Catch::Contains("gone does not exist"));
    CHECK_THROWS_WITH(load(tree, {.paths = {"notes.txt"}}), Catch::Contains("-x cuda"));
    CHECK_THROWS_WITH(load(tree, {.build_directory = tree.path()}), Catch::Contains("CMAKE_EXPORT_COMPILE_COMMANDS"));
    const auto [text, message] = GENERATE(table<std::string, std::string>(
        {{"[{", "not valid JSON"},
         {"{}", "is an array"},
         {R"([{"file": "a.cu"}])", "entry 1 of"},
         {"[3]", "entry 1 of"},
         {R"([{"directory": ".", "file": "a.cu", "command": ""}])", "empty command"},
         {R"([{"directory": "/elsewhere", "file": "a.cu", "command": "nvcc"}])", "another checkout"}}));
    tree.write("compile_commands.json", text);
    CHECK_THROWS_WITH(load(tree), Catch::Contains(message));
}

TEST_CASE("the language is inferred from the content", "[project]") {
    const test::Tree tree{{"a.cpp", "void f() { k<<<1, 1>>>(); }"},
                          {"b.cpp", hip + "__global__ void k();"},
                          {"c.cu", hip},
                          {"d.cpp", hip},
                          {"e.cpp", cuda + "#ifdef __CUDACC__\n__global__ void k();\n#endif\n"},
                          {"f.cpp", "// k<<<1, 1>>>\nfriend S& operator<<<T>(S&, T);"},
                          {"g.cpp", "#include \"launch.h\"\n"},
                          {"launch.h", "#ifndef L\n#define L\nvoid f() { k<<<1, 1>>>(); }\n#endif\n"},
                          {"h.c", "#include \"c.h\"\n"},
                          {"c.h", cuda},
                          {"alone.hpp", cuda},
                          {"i.cpp", "#ifdef __HIP_PLATFORM_AMD__\n" + hip + "#else\n" + cuda + "#endif\n"},
                          {"j.c", "#include <absent.h>\nint f() { return cuInit(0); }"}};
    const Project project = load(tree);
    CHECK(shown(project) == Words{"a.cpp cuda", "b.cpp hip", "c.cu hip", "d.cpp c++ -D__HIP_PLATFORM_AMD__",
                                  "e.cpp c++", "g.cpp cuda", "h.c c", "i.cpp c++", "i.cpp c++ -D__HIP_PLATFORM_AMD__",
                                  "j.c c"});
    CHECK(shown(project, &Project::headers) == Words{"alone.hpp c++", "c.h c", "launch.h cuda"});
    CHECK(shown(load(tree, {.paths = {"e.cpp"}, .flags = {"-x", "cuda", "-G"}})) ==
          Words{"e.cpp cuda -D__CUDACC_DEBUG__"});
}

TEST_CASE("the macros that select the GPU build are turned on, for each platform its own", "[project]") {
    const auto [text, expected] = GENERATE(table<std::string, Words>({
        {"#ifdef GPU\n" + cuda + "#endif\n", {"a.c c -DGPU"}},
        {"#if defined(LIB_CUDA)\n" + cuda + "#elif LIB_ROCM\n" + hip + "#endif\n",
         {"a.c c -DLIB_CUDA", "a.c c -D__HIP_PLATFORM_AMD__ -DLIB_ROCM"}},
        {"#ifndef USE_HIP\n" + cuda + "#else\n" + hip + "#endif\n",
         {"a.c c", "a.c c -D__HIP_PLATFORM_AMD__ -DUSE_HIP"}},
        {"#ifdef LIB_CUDA\n#define FAST\n#endif\n#ifdef FAST\n" + cuda + "#endif\n", {"a.c c -DLIB_CUDA"}},
        {"#ifdef ACCEL\n#ifdef GREEN\n" + cuda + "#endif\n#endif\n#ifdef OTHER\n#endif\n", {"a.c c -DACCEL -DGREEN"}},
        {"#pragma once\n#ifndef USE_CUDA\n#define USE_CUDA 0\n#endif\n#if USE_CUDA\n" + cuda + "#endif\n",
         {"a.c c -DUSE_CUDA"}},
        {"#ifndef _GPU_\n#define _GPU_\n" + cuda + "#endif\n", {"a.c c"}},
        {"#ifndef NO_CUDA\n" + cuda + "#endif\n#ifdef USE_CUDA_GRAPHS\nint g = cuGraphMake();\n#endif\n", {"a.c c"}},
        {"#ifdef DEBUG\n" + cuda + "#endif\n#ifdef _WIN32\n" + cuda + "#endif\n", {"a.c c"}},
    }));
    CHECK(shown(load(test::Tree{{"a.c", text}})) == expected);
}

TEST_CASE("a switch that one file needs is on for all, and an option is not", "[project]") {
    const test::Tree tree{{"a.c", "#ifdef LIB_CUDA\n" + cuda + "#endif\n"},
                          {"b.cu", "#ifdef LIB_CUDA\nint member;\n#endif\n"},
                          {"c.c", "#ifdef MULTINODE\n" + cuda + "#endif\n"}};
    CHECK(shown(load(tree)) == Words{"a.c c -DLIB_CUDA", "b.cu cuda -DLIB_CUDA", "c.c c"});
    CHECK(shown(load(tree, {.paths = {"a.c"}, .flags = {"-ULIB_CUDA"}})) == Words{"a.c c -ULIB_CUDA"});
    CHECK(shown(load(tree, {.paths = {"a.c"}, .flags = {"-DLIB_CUDA=0"}})) == Words{"a.c c -DLIB_CUDA=0"});
}

TEST_CASE("a C++ file that has the SDK only from the GPU compiler goes to that compiler", "[project]") {
    const test::Tree tree{{"a.cpp", "#include \"gpu.h\"\nint n = cuInit(0);\n"},
                          {"b.cpp", "#include \"gpu.h\"\n"},
                          {"gpu.h", "#ifdef __CUDACC__\n" + cuda + "#endif\n"}};
    CHECK(shown(load(tree)) == Words{"a.cpp cuda", "b.cpp c++"});
}

TEST_CASE("the nearest header of a name is the one searched", "[project]") {
    const std::string source = "#include <util.h>\n#include \"lib/api.h\"\n";
    const test::Tree tree{{"a/src/a.cu", source},  {"a/include/util.h", ""},
                          {"a/include/own.h", ""}, {"b/src/b.cu", source},
                          {"b/inc/util.h", ""},    {"b/inc/own.h", ""},
                          {"b/tests/util.h", ""},  {"common/lib/api.h", "#include <own.h>\n"}};
    CHECK(shown(load(tree)) == Words{"a/src/a.cu cuda -Ia/include -Icommon", "b/src/b.cu cuda -Ib/inc -Icommon"});
}

TEST_CASE("a project's file never hides a standard or SDK header", "[project]") {
    const test::Tree tree{{"a.cu", cuda + "#include <string.h>\n#include \"math.h\"\n"},
                          {"b.cu", "#include \"one.h\"\n#include <two.h>\n"},
                          {"os/string.h", ""},
                          {"os/math.h", ""},
                          {"os/one.h", ""},
                          {"fake/cuda.h", ""},
                          {"fake/two.h", ""}};
    CHECK(shown(load(tree)) == Words{"a.cu cuda", "b.cu cuda -iquoteos -idirafterfake"});
}

TEST_CASE("ignored, excluded and included sources are no units", "[project]") {
    const test::Tree tree{{".gitignore", "out/\r\n*.gen.cu\r\n"},
                          {"out/x.cu", ""},
                          {"a.gen.cu", ""},
                          {"vendor/deep/v.cu", ""},
                          {"main.cu", "#include \"part.cu\"\n"},
                          {"part.cu", "#include \"main.cu\"\n"},
                          {"b/CMakeCache.txt", ""},
                          {"b/id.cu", ""}};
    const Project project = load(tree, {.exclude = {"/vendor/"}});
    CHECK(shown(project) == Words{"main.cu cuda"});
    CHECK(shown(project, &Project::headers) == Words{"part.cu cuda"});
    CHECK(shown(load(tree, {.paths = {"out"}})) == Words{"out/x.cu cuda"});
    REQUIRE(run_process({"sh", "-c", "git init -q && git add -f a.gen.cu"}, tree.path()).status == 0);
    CHECK(shown(load(tree, {.exclude = {"v.cu", "main.*", "part.cu"}})) == Words{"a.gen.cu cuda"});
}

TEST_CASE("another library's headers are not parsed alone unless they are asked for", "[project]") {
    const test::Tree tree{{"third_party/lib/a.cuh", ""}, {"own.cuh", ""}};
    CHECK(shown(load(tree), &Project::headers) == Words{"own.cuh cuda"});
    CHECK(shown(load(tree, {.paths = {"third_party"}}), &Project::headers) == Words{"third_party/lib/a.cuh cuda"});
}

TEST_CASE("a source that is included only under a condition is still parsed alone", "[project]") {
    const test::Tree tree{{"main.cu", "#include \"part.cu\"\n#ifdef UNITY\n#include \"kernel.cu\"\n#endif\n"},
                          {"part.cu", ""},
                          {"kernel.cu", ""}};
    const Project project = load(tree);
    CHECK(shown(project, &Project::headers) == Words{"kernel.cu cuda", "part.cu cuda"});
    CHECK(project.included_headers == std::set{tree.path() / "part.cu"});
}

TEST_CASE("only what reaches a changed file is affected", "[project]") {
    const test::Tree tree{
        {"a.cu", "#include \"x.h\"\n"}, {"x.h", "#include \"config.h\"\n"}, {"config.h.in", ""}, {"b.cu", ""}};
    const char* changed = GENERATE("a.cu", "x.h", "config.h.in");
    CHECK(shown(load(tree, {.affected_by = std::set{tree.path() / changed}})) == Words{"a.cu cuda"});
}

TEST_CASE("a header template is filled in memory and found", "[project]") {
    const test::Tree tree{{"src/a.cpp", "#include <lib/config.h>\n"},
                          {"include/lib/config.h.in", "#cmakedefine GPU\n" + cuda}};
    const Project project = load(tree, {.flags = {"-DGPU"}});
    CHECK(shown(project) == Words{"src/a.cpp c++ -DGPU -Iinclude"});
    CHECK(project.filled_templates == Overlay{{tree.path() / "include/lib/config.h", "#define GPU 1\n" + cuda}});
}

TEST_CASE("templates are filled line for line", "[project]") {
    const Definitions given = definitions_in({"-DON", "-DSIZE=4", "-DOFF", "-UOFF"});
    CHECK(fill_template("#cmakedefine ON\r\n# cmakedefine OFF \"${X}\"\n#cmakedefine01 OFF\n#undef NDEBUG", given) ==
          "#define ON 1\n/* #undef OFF */\n/* OFF */\n#undef NDEBUG\n#ifndef OFF\n#define OFF 0\n#endif\n");
    CHECK(fill_template("#undef ON\n#undef OFF\n#define T 1\n#undef T\n", given) ==
          "#define ON 1\n/* #undef OFF */\n#define T 1\n#undef T\n");
    CHECK(fill_template("#define V (@MAJOR@L + @SIZE@) // a@b.c\n@EXTRA@\ntypedef @T@ real;\nnamespace @NS@ {}",
                        given) == "#define V (0L + 4) // a@b.c\n\ntypedef int real;\nnamespace NS {}");
}

TEST_CASE("loops, pipes and binary files neither hang nor stop the walk", "[project]") {
    const test::Tree tree{
        {"d/a b é.cu", "\xEF\xBB\xBF#include \"x.h\"\r\n#include \"pipe.h\"\n#include \"loop/loop/x.h\"\n"},
        {"d/x.h", "#include \"x.h\"\n#include \"../d/x.h\"\n#include \"/dev/zero\"\n"},
        {"binary.cu", std::string("\177ELF\0\0", 6)},
        {"mac.c", "// A note.\r#include <cuda.h>\r"},
        {"wide.cu", "\xFF\xFE#"}};
    fs::create_directory_symlink(".", tree.path() / "d/loop");
    fs::create_symlink("self.cu", tree.path() / "self.cu");
    for (const char* name : {"pipe.cu", "d/pipe.h", "d/.gitignore"}) {
        REQUIRE(mkfifo((tree.path() / name).c_str(), 0600) == 0);
    }
    const Project project = load(tree);
    CHECK(shown(project) == Words{"d/a b é.cu cuda"});
    Words skipped;
    for (const SkippedFile& file : project.skipped) {
        skipped.push_back(file.file.filename());
    }
    CHECK(skipped == Words{"binary.cu", "pipe.h", "mac.c", "pipe.cu", "self.cu", "wide.cu"});
}
