#include "fix/snippet.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test::snippets;
using Catch::Contains;

TEST_CASE("a host function is not offered to code that is compiled for the device", "[fix]") {
    if (!test::have(test::sdk("cuda-13.0"))) {
        return;
    }
    const std::vector<std::pair<std::string, bool>> uses = {
        {"template <class T> __global__ void k(cudaDeviceProp p, T *out) { *out = p.clockRate; }", true},
        {"struct A { cudaDeviceProp p; __host__ __device__ int f() const { return p.clockRate; } };", true},
        {"ENTRY void k(cudaDeviceProp p, int *out) { *out = p.clockRate; }", true},
        {"void f(cudaDeviceProp p) { auto l = [=] __device__ { return p.clockRate; }; }", true},
        {"#define RATE(p) p.clockRate\nint g(cudaDeviceProp p) { return RATE(p); }\n"
         "__device__ int f(cudaDeviceProp p) { return RATE(p); }",
         true},
        {"__global__ void k() {}\n__device__ int a;\nint f(cudaDeviceProp p) { return p.clockRate; }", false},
        {"__host__ __device__ int f(cudaDeviceProp p) {\n#ifndef __CUDA_ARCH__\nreturn p.clockRate;\n#endif\n}", false},
    };
    const test::Tree tree;
    for (std::size_t i = 0; i < uses.size(); ++i) {
        tree.write(std::to_string(i) + ".cu", uses[i].first + '\n');
    }
    const ProcessResult result =
        tree.gpucompat({"fix", "--unsafe", "--no-guards", "--sdk", test::sdk("cuda-13.0"), "--", "-DENTRY=__global__"});
    CHECK_THAT(result.err, Contains("not fixed: cudaDeviceProp::clockRate: it is in device code"));
    for (std::size_t i = 0; i < uses.size(); ++i) {
        CAPTURE(uses[i].first, result.err);
        CHECK(contains(result.out, "+++ b/" + std::to_string(i) + ".cu") != uses[i].second);
    }
}

TEST_CASE("a lone warpSize gets a guard where it stands, and several share a macro", "[rewrite]") {
    const auto rewritten = [](const std::string& statements) {
        return rewrite({.text = "#include <hip/hip_runtime.h>\n__device__ void f() {\n" + statements + "}\n",
                        .failing = "rocm@7.2",
                        .kind = FindingKind::type,
                        .name = "a.hpp"})
            .text;
    };
    CHECK_THAT(
        rewritten("    sum<^warpSize>();\n"),
        Contains("#if HIP_VERSION >= 70000000\n#if defined(__GFX8__) || defined(__GFX9__)\n    sum<64>();\n#else\n"
                 "    sum<32>();\n#endif\n#else\n    sum<warpSize>();\n#endif\n") &&
            !Contains("#define"));
    CHECK_THAT(rewritten("    sum<^warpSize>();\n    max<^warpSize>();\n"), Contains("max<compat_a_warpSize>();"));
}
