#include "base/syntax/text.h"
#include "support/cached_project.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
namespace fs = std::filesystem;

TEST_CASE("precompiled headers hide no break and add none", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    project.files.write("include/common.h", "#pragma once\n#include <cuda.h>\n#include <stdio.h>\n");
    project.files.write("a.c", "#include \"common.h\"\nCUresult a(void) { return cuInit(0); }\n");
    project.scan();
    CHECK(project.stored(".pch").empty());

    const std::map<std::string, std::string> broken = {
        {"call.c", "#include \"common.h\"\nvoid f(CUcontext c) { cuCtxCreate(&c, 0, 0); }\n"},
        {"guard.c", "#include \"common.h\"\n#if CUDA_VERSION >= 12000\nint n = CU_TARGET_COMPUTE_20;\n#endif\n"},
        {"early_type.c", "CUdevice device;\n#include \"common.h\"\n"},
        {"early_macro.c", "int version = CUDA_VERSION;\n#include \"common.h\"\n"},
        {"early_test.c", "#ifndef CUDA_VERSION\n#define N CU_TARGET_COMPUTE_21\n#else\n#define N 0\n#endif\n"
                         "#include \"common.h\"\nint n = N;\n"},
        {"collision.c", "#define CUdevice_v1 1\n#include \"common.h\"\n"},
        {"never.c", "#if __GNUC__ > 999\n#include \"common.h\"\n#endif\nCUmodule module;\n"},
    };
    for (const auto& [name, text] : broken) {
        project.files.write(name, text);
    }
    const auto report = project.report();
    CHECK_FALSE(project.stored(".pch").empty());
    for (const auto* symbol : {"cuCtxCreate", "CU_TARGET_COMPUTE_20", "CU_TARGET_COMPUTE_21", "CUdevice", "CUmodule"}) {
        CHECK(contains(report, '"' + std::string(symbol) + '"'));
    }
}

TEST_CASE("a precompiled header is dropped when a header in it is shadowed or changed, or it is damaged",
          "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    const std::string source =
        "#include <cuda.h>\n#include <sched.h>\n#ifdef OLD\nint n = CU_TARGET_COMPUTE_20;\n#endif\n";
    project.write_pair(source);
    CHECK_FALSE(contains(project.report(), "CU_TARGET_COMPUTE_20"));
    REQUIRE(project.stored(".pch").size() == 1);

    project.outside.write("sched.h", "#pragma once\n#define OLD\n");
    CHECK(contains(project.report(), "CU_TARGET_COMPUTE_20"));
    project.outside.write("sched.h", "#pragma once\n#define NEW\n");
    CHECK_FALSE(contains(project.report(), "CU_TARGET_COMPUTE_20"));

    for (const auto* extension : {".pch", ".summary"}) {
        fs::resize_file(project.stored(extension).at(0), 1000);
        project.write_pair(source + "int m = CU_TARGET_COMPUTE_21; // " + extension + '\n');
        CHECK(contains(project.report(), "CU_TARGET_COMPUTE_21"));
    }
}

TEST_CASE("CUDA sources share the precompiled prelude", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    project.files.write("a.cu", "__global__ void kernel(float* x) { x[threadIdx.x] = __expf(*x); }\n");
    project.files.write("b.cu",
                        "#if CUDART_VERSION >= 12000\nint f(cudaDeviceProp p) { return p.clockRate; }\n#endif\n");
    CHECK(contains(project.report(), "clockRate"));
    CHECK(project.stored(".pch").size() == 1);
}

TEST_CASE("the standard headers are precompiled once for all releases", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    for (const char* name : {"a.cu", "b.cu", "c.cu", "d.cu"}) {
        project.files.write(name, "#include <vector>\nint f(cudaDeviceProp p) { return p.clockRate; }\n");
    }
    CHECK(contains(project.scan("--target=cuda@11.8,cuda@12.4,cuda@13.0"), "clockRate"));
    const auto summaries = project.stored(".summary");
    const auto standard = std::ranges::count_if(
        summaries, [](const fs::path& summary) { return !contains(read_file(summary), "cuda_runtime.h"); });
    CHECK(standard == 1);
    CHECK(summaries.size() > 2);
}

TEST_CASE("standard headers that a file never included do not hide that it needs them", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    const std::string start = "#include <cuda.h>\n#include <iosfwd>\n";
    const std::map<std::string, std::string> lacking = {
        {"class.cpp", "std::vector<int> list;\n"},
        {"declared.cpp", "struct Holder { std::stringstream text; };\n"},
        {"function.cpp", "int n = std::max(1, 2);\n"},
        {"macro.cpp", "int n = EOF + ENOENT;\n"},
        {"through_std.cpp", "std::uint32_t n;\n"},
        {"late.cpp", "std::map<int, int> early;\n#include <map>\n"},
        {"template.cpp", "template <class T> void f(T) { std::set<T> all; }\n"},
    };
    for (const auto& [name, text] : lacking) {
        project.files.write(name, start + text);
    }
    project.files.write(
        "own_names.cpp",
        start + "#define EOF 1\nint FILE_, printf, time;\nusing namespace std;\nint vector = 1, n = vector;\n");
    const auto report = project.report();
    // The standard headers and cuda.h. A file that cuda.h's layer has misled builds it for no further release.
    CHECK(project.stored(".pch").size() == 3);
    for (const auto& [name, text] : lacking) {
        INFO(name);
        CHECK(contains(report.substr(report.find("ignored_errors")), name));
    }
}

TEST_CASE("a header of the SDK's that lacks a standard one fails however many are precompiled", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree toolkit{{"include/cuda.h", "#define CUDA_VERSION 13000\nstd::string cuName();\n"}};
    const Tree tree;
    std::vector<std::string> files;
    for (const char* name : {"a.cpp", "b.cpp", "c.cpp", "d.cpp"}) {
        tree.write(files.emplace_back(name), "#include <cuda.h>\n#include <string>\n");
    }
    write_database(tree, files);
    ScanOptions options = options_for(tree, {});
    options.sdks = {toolkit.path()};
    CHECK(errors_on(scan(options), "cuda@13.0").size() == files.size());
}

TEST_CASE("a macro of the project's reaches the standard headers that come after it", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    project.files.write("common.h", "#include <cuda.h>\n#include <cstdint>\n#define key_comp 1\n");
    for (const auto* name : {"a.cpp", "b.cpp", "c.cpp", "d.cpp"}) {
        project.files.write(name, "#include \"common.h\"\n#include <map>\nstd::map<int, int> all;\n");
    }
    CHECK(contains(project.report(), "stl_"));
}
