#include "base/syntax/source_file.h"
#include "base/syntax/text.h"
#include "judge/analysis/build_values.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

using Lines = std::vector<std::string>;

/// Scans one file, and checks that its errors are exactly `symbols`, at the marks (`@`) in turn.
Report check_marks(const std::string& toolkit, const std::string& name, std::string source, const Lines& symbols,
                   const Lines& flags = {}) {
    Lines expected;
    for (const std::string& symbol : symbols) {
        const std::size_t mark = source.find('@');
        source.erase(mark, 1);
        const SourceFile file(name, source);
        expected.push_back(fmt::format("{}:{}:{} {}", name, file.line_of(mark), file.column_of(mark), symbol));
    }
    const Tree tree{{name, source}};
    write_database(tree, {name}, flags);
    Report report = scan(options_for(tree, {toolkit}));
    CHECK(errors_on(report, replaced(toolkit, "-", "@")) == expected);
    return report;
}

} // namespace

TEST_CASE("a name is reported where it is spelled, once") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const std::string head = "#include <cuda.h>\nCUcontext c; void take(int);\n";
    SECTION("in a macro's argument") {
        const Report report = check_marks(
            "cuda-13.0", "a.c", head + "#define CHECK(x) take(x)\nvoid f() { CHECK(@cuCtxCreate(&c, 0, 0)); }",
            {"cuCtxCreate"});
        CHECK(report.findings.at(0).message == "cuCtxCreate takes 4 arguments since CUDA 13.0; this call passes 3");
    }
    SECTION("in a macro's body") {
        check_marks("cuda-13.0", "a.c", head + "#define OPEN(d) @cuCtxCreate(&c, 0, d)\nvoid f() { OPEN(0); OPEN(1); }",
                    {"cuCtxCreate"});
    }
    SECTION("behind an alias of the project's") {
        check_marks("cuda-13.0", "a.cpp", head + "#define gpuOpen @cuCtxCreate\nvoid f() { gpuOpen(&c, 0, 0); }",
                    {"cuCtxCreate"});
    }
    SECTION("in a template") {
        check_marks("cuda-13.0", "a.cpp",
                    "#include <cuda_runtime_api.h>\ntemplate <class P> int f(P p) { return p.@clockRate; }\nint x = "
                    "f(cudaDeviceProp{});",
                    {"cudaDeviceProp::clockRate"});
    }
    SECTION("with a byte-order mark and CRLF") {
        check_marks("cuda-13.0", "a.c",
                    "\xEF\xBB\xBF#include <cuda_runtime_api.h>\r\n/* é */ void f() {\r\n\t@cudaThreadExit();\r\n}\r\n",
                    {"cudaThreadExit"});
    }
}

TEST_CASE("a missing header leaves the file unchecked, and what the history accounts for is still found") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Report report = check_marks("cuda-13.0", "a.cpp", R"(#include <absent.h>
#include <cuda_runtime_api.h>
int f(cudaDeviceProp p) {
    unknown_t u = make(@cudaThreadSynchronize(), p.@clockRate);
    return cudaSetDevice(other, u);
})",
                                      {"cudaThreadSynchronize", "cudaDeviceProp::clockRate"});
    CHECK(report.unchecked.at(0).reason == "absent.h was not found");
}

TEST_CASE("a file whose lines end in CR alone is unchecked, with that cause") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Report report = check_marks("cuda-12.4", "a.cu", "// a\rint x;\r", {});
    REQUIRE(report.unchecked.size() == 1);
    CHECK_THAT(report.unchecked[0].reason, Catch::Contains("CR alone"));
}

TEST_CASE("an error that stands on every release leaves the file unchecked, and no name of the SDK's is blamed") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Report apart = check_marks("cuda-12.4", "a.c", "#include <cuda.h>\nint f(void) { return typo; }", {});
    CHECK(status_on(apart, "cuda@12.4") == Status::incomplete);
    const Tree tree{{"a.cu", "#include <cuda_runtime.h>\nint f() { return size; }"}};
    const Report inferred = scan(options_for(tree, {"cuda-12.4"}));
    CHECK(inferred.findings.empty());
    CHECK(inferred.unchecked.at(0).reason == "a.cu:2 does not parse: use of undeclared identifier 'size'");
}

TEST_CASE("a name whose header nothing includes is an error with one toolkit, unless other flags could include it") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string use = "#include <thrust/execution_policy.h>\n"
                            "void f(int* keys) { thrust::sort(thrust::device, keys, keys + 1); }\n";
    const Report report = scan(options_for(Tree{{"a.cu", use}}, {"cuda-12.4"}));
    CHECK(report.findings.at(0).needed_header == "thrust/sort.h");
    const Tree guarded{{"a.cu", "#ifdef SORTED\n#include <thrust/sort.h>\n#endif\n" + use}};
    CHECK(status_on(scan(options_for(guarded, {"cuda-12.4"})), "cuda@12.4") == Status::incomplete);
}

TEST_CASE("a missing header does not hide the misuse of a declaration that changed") {
    if (!have(sdk("rocm-7.2"))) {
        return;
    }
    const Tree tree{{"a.hip", "#include <absent.h>\n#include <hip/hip_runtime.h>\n"
                              "template <int W> __device__ void fold(double& v) { v *= W; }\n"
                              "template <int B> __device__ void block(double& v) { fold<warpSize>(v); }\n"
                              "__global__ void k(double* p) { block<256>(*p); }\n"}};
    CHECK(errors_on(scan(options_for(tree, {"rocm-7.2"})), "rocm@7.2") == Lines{"a.hip:4:58 warpSize"});
}

TEST_CASE("a call of the project's own function from the wrong side is an error only where nvcc says so") {
    if (!have(sdk("cuda-12.4") / "bin/nvcc")) {
        return;
    }
    const std::string code = GENERATE(
        as<std::string>(), "int f() { return @on_gpu(1); }", "void f() { auto c = [](int v) { return @on_gpu(v); }; }",
        "void f() { auto c = [] __device__(int v) { return on_gpu(v); }; }",
        "#define DEVICE __device__\nvoid f() { auto c = [=] DEVICE(int v) { return on_gpu(v); }; }",
        "#define TYPE(x) decltype(x)\nvoid f() { TYPE(on_gpu(1)) x = sizeof(on_gpu(2)); }",
        "int f() {\n#ifdef __CUDA_ARCH__\n__syncthreads(); return on_gpu(1);\n#endif\nreturn 0; }",
        "int f() { if constexpr (false) return on_gpu(1); return 0; }",
        "template <class T> int f(T t) { return on_gpu(t); }\nint g() { return f(1); }",
        "template <class T> __device__ T f(T t) { return t; }\ntemplate <> int f(int t) { return on_gpu(t); }",
        "struct S { __device__ int f(); };\nint S::f() { return on_gpu(1); }",
        "__device__ int f() { return @on_cpu(1); }\n__global__ void k() { f(); }",
        "inline __device__ int f() { return on_cpu(1); }", "__device__ int f(int v = on_cpu(1)) { return v; }");
    CAPTURE(code);
    const std::string source = "__device__ int on_gpu(int v) { return v; }\nint on_cpu(int v) { return v; }\n" + code;
    const std::size_t mark = code.find('@');
    check_marks("cuda-12.4", "a.cu", source, mark == std::string::npos ? Lines() : Lines{code.substr(mark + 1, 6)},
                {"--extended-lambda"});
    const Tree tree{{"a.cu", replaced(source, "@", "")}};
    const ProcessResult real =
        run_process({sdk("cuda-12.4") / "bin/nvcc", "-std=c++17", "--extended-lambda", "-c", "a.cu"}, tree.path());
    CHECK((real.status == 0) == (mark == std::string::npos));
}

TEST_CASE("constexpr functions, the C++ library, destructors and deduced types keep to their sides as nvcc has it") {
    if (!have(sdk("cuda-12.4") / "bin/nvcc")) {
        return;
    }
    const auto [code, flag, symbol] = GENERATE(table<std::string, std::string, std::string>({
        {"constexpr int c(int v) { return v; }\n__global__ void k(int* p) { *p = @c(1); }", "-O2", "c"},
        {"constexpr int c(int v) { return v; }\n__global__ void k(int* p) { *p = c(1); }", "--expt-relaxed-constexpr",
         ""},
        {"__global__ void k(int* p) { *p = std::@max(p[0], p[1]); }", "-O2", "max"},
        {"__global__ void k(int* p) { *p = @rand(); }", "--expt-relaxed-constexpr", "rand"},
        {"__global__ void k(int* p) { int a = std::move(*p); for (int v : {1, 2}) *p += v + a + strlen(\"ab\"); }",
         "-O2", ""},
        {"__global__ void k(float* p) { *p = std::pow(*p, 2) + std::abs(*p) + std::isnan(*p) + std::fmax(1.f, *p); }",
         "-O2", ""},
        {"struct S { ~S() {} };\n__global__ void k() { S @s; }", "-O2", "~S"},
        {"struct S { ~S() {} };\n__global__ void k(S s) {}", "-O2", ""},
        {"template <class T> __device__ auto a(T t) { return t; }\nvoid f() { decltype(@a(1)) x = 0; }", "-O2", "a"},
    }));
    CAPTURE(code);
    const std::string source = "#include <algorithm>\n#include <cmath>\n#include <cstring>\n" + code;
    check_marks("cuda-12.4", "a.cu", source, symbol.empty() ? Lines() : Lines{symbol}, {flag});
    const Tree tree{{"a.cu", replaced(source, "@", "")}};
    CHECK((run_process({sdk("cuda-12.4") / "bin/nvcc", flag, "-c", "a.cu"}, tree.path()).status == 0) ==
          symbol.empty());
}

TEST_CASE("a host file that names nothing of the SDK's is parsed too") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"gpu.h", "#include <cuda_runtime.h>\n"},
                    {"a.cpp", "#include \"gpu.h\"\nint f() { return cudaFree(nullptr); }\n"},
                    {"b.cpp", "#include \"gpu.h\"\nint g() { return nowhere(); }\n"}};
    CHECK(status_on(scan(options_for(tree, {"cuda-12.4"})), "cuda@12.4") != Status::ok);
}

TEST_CASE("a name of the C library's that a host file lacks is not blamed on the toolkit's headers") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Report report =
        check_marks("cuda-12.4", "a.cpp", "#include <cuda_runtime.h>\nvoid f() { printf(\"a\"); }", {});
    CHECK(status_on(report, "cuda@12.4") != Status::ok);
}

TEST_CASE("standards are ordered by their years") {
    CHECK(is_older_standard("gnu++98", "17"));
    CHECK(is_older_standard("c++1y", "17"));
    CHECK_FALSE(is_older_standard("c++1z", "17"));
    CHECK_FALSE(is_older_standard("c++2a", "17"));
}

TEST_CASE("CUDA sources are seen as nvcc sees them") {
    if (!have(sdk("cuda-11.8")) || !have(sdk("cuda-12.4"))) {
        return;
    }
    SECTION("what only clang would refuse is accepted") {
        const Report report = check_marks("cuda-12.4", "a.cu", R"(#include <cmath>
#if defined(CUDA_VERSION) || defined(__CUDA__) || __CUDACC_VER_MAJOR__ != 12
#error not nvcc
#endif
__global__ void k(float* p) { asm("mov.u64 %0, 0;" : "=l"(p)); *p = std::sqrt(max(1.f, 2.f)); __syncthreads(); assert(p); }
void f(int n) { dim3 grid{n, 1, 1}; k<<<grid, max(n, 1)>>>(nullptr); })",
                                          {});
        CHECK(status_on(report, "cuda@12.4") == Status::ok);
        CHECK(report.ignored_errors.empty());
    }
    SECTION("a host function in device code, in a template's instantiation") {
        const std::string source =
            "template <int N> __global__ void k() { @cudaDeviceSynchronize(); }\nvoid f() { k<1><<<1, 1>>>(); }";
        check_marks("cuda-12.4", "a.cu", source, {"cudaDeviceSynchronize"}, {"-rdc=true", "-arch=sm_80"});
        check_marks("cuda-11.8", "a.cu", replaced(source, "@", ""), {}, {"-rdc=true", "-arch=sm_80"});
    }
    SECTION("a function that the architecture lacks") {
        const std::string source = "__global__ void k(unsigned* p) { *p = @__reduce_add_sync(~0u, *p); }";
        check_marks("cuda-12.4", "a.cu", source, {"__reduce_add_sync"}, {"-arch=sm_75"});
        check_marks("cuda-12.4", "a.cu", replaced(source, "@", ""), {}, {"-arch=sm_80"});
    }
}

TEST_CASE("a library's macro or internal header that is gone is an error, though the history lacks it") {
    if (!have(sdk("cuda-13.0")) || !have(sdk("rocm-6.4"))) {
        return;
    }
    check_marks("cuda-13.0", "a.cu", "#include <cub/util_macro.cuh>\nint x = @CUB_MAX(1, 2);", {"CUB_MAX"});
    check_marks("rocm-6.4", "a.c", "#include @<hip/hcc_detail/host_defines.h>\n", {"hip/hcc_detail/host_defines.h"});
    check_marks("rocm-6.4", "a.c", "#include @<hipblas.h>\n", {"hipblas.h"});
}

TEST_CASE("a break in a header outside the root is found, or is unchecked if the header is a system one") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree library{{"far.h", "#include <cuda_runtime_api.h>\ninline void stop() { cudaThreadExit(); }\n"}};
    const Tree tree{{"a.cpp", "#include <cuda.h>\n#include <far.h>\n"}};
    write_database(tree, {"a.cpp"}, {"-I", library.path()});
    CHECK(status_on(scan(options_for(tree, {"cuda-13.0"})), "cuda@13.0") == Status::broken);
    write_database(tree, {"a.cpp"}, {"-isystem", library.path()});
    CHECK(status_on(scan(options_for(tree, {"cuda-13.0"})), "cuda@13.0") == Status::incomplete);
}

TEST_CASE("a deprecation is a warning, and an error under the build's own -Werror") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string source = "#include <cuda_runtime_api.h>\nvoid f(void) { @cudaThreadExit(); }";
    CHECK(check_marks("cuda-12.4", "a.c", replaced(source, "@", ""), {}).findings.at(0).kind ==
          FindingKind::deprecated);
    check_marks("cuda-12.4", "a.c", source, {"cudaThreadExit"}, {"-Werror"});
}

TEST_CASE("a structured binding is judged on each release whose record has another shape") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{
        {"a.cpp", "#include <cuda.h>\nint f(CUmemLocation at) { const auto& [type, id] = at; return id; }"}};
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@13.1,cuda@13.2"));
    CHECK(status_on(report, "cuda@13.1") == Status::ok);
    CHECK(status_on(report, "cuda@13.2") == Status::broken);
}

TEST_CASE("C11's atomics parse, though the header is GCC's") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Report report =
        check_marks("cuda-12.4", "a.c",
                    "#include <cuda.h>\n#include <stdatomic.h>\n"
                    "int f(atomic_int* p) { atomic_store(p, 1); atomic_fetch_add(p, 1); return atomic_load(p); }",
                    {});
    CHECK(status_on(report, "cuda@12.4") == Status::ok);
}
