#include "fix/snippet.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test::snippets;
using Catch::Contains;

TEST_CASE("a host function is not offered to code that is compiled for the device", "[rewrite]") {
    const auto [text, is_for_device] = GENERATE(table<std::string, bool>({
        {"template <class P> __global__ void k(P p, int *out) { if (out) { *out = p.^clockRate; } }", true},
        {"struct A { __host__ __device__ int f() const { return p.^clockRate; } };", true},
        {"#ifdef __CUDACC__\n__device__\n#endif\nint f() { return p.^clockRate; }", true},
        {"#define MARK __device__\n#define BOTH __host__ MARK\nBOTH int f() { return p.^clockRate; }", true},
        {"void f() { each(n, [=] __device__(int i) { out[i] = p.^clockRate; }); }", true},
        {"#define RATE(p) p.^clockRate\n#define TWICE 2 * RATE(p)\n__device__ int f() { return TWICE; }", true},
        {"#define KERNEL(name) __global__ void name() { *out = p.^clockRate; }\n", true},
        {"__global__ void k() {}\n__device__ int a;\nint f() { return p.^clockRate; }", false},
        {"#define RATE(p) p.^clockRate\n__global__ void k() {}\nint f() { return RATE(p); }", false},
        {"__host__ __device__ int f() {\n#ifndef __CUDA_ARCH__\nreturn p.^clockRate;\n#endif\n}", false},
    }));
    CAPTURE(text);
    const std::string result =
        rewrite({.text = text, .kind = FindingKind::missing_member, .owner = "cudaDeviceProp::", .name = "a.cu"}).text;
    CHECK_THAT(result, Contains(is_for_device ? "none: it is in device code" : "compat_clockRate(&p)"));
}

TEST_CASE("verification refuses a host function in a kernel that the tokens do not show to be one", "[fix]") {
    if (!test::have(test::sdk("cuda-13.0"))) {
        return;
    }
    const std::string text = "ENTRY void k(cudaDeviceProp p, int *out)\n{\n    *out = p.clockRate;\n}\n";
    const test::Tree tree{{"a.cu", text}};
    const ProcessResult result =
        tree.gpucompat({"fix", "--unsafe", "--no-guards", "--sdk", test::sdk("cuda-13.0"), "--", "-DENTRY=__global__"});
    CHECK_THAT(result.err, Contains("not fixed") && Contains("device code calls the host function"));
    CHECK(result.out.empty());
}

TEST_CASE("inline shfl and vote get .sync and a mask, and ptxas takes the result", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4") / "bin/nvcc") || !test::have(test::sdk("cuda-13.0") / "bin/nvcc")) {
        return;
    }
    const test::Tree tree{{"a.cu", R"(#define DOWN(v) asm volatile("shfl.down.b32 %0, %0, 1, 31;" : "+r"(v))
__global__ void k(int *out)
{
    int a = *out, b;
    asm("shfl.up.b32 %0, %1, %2, 0;" : "=r"(b) : "r"(a), "n"(1));
    asm volatile("{\n\t.reg .pred p; // no shfl.up here\n\t"
                 "setp.gt.s32 p, %0, 0;\n\t@p shfl.idx.b32 %0|p, %0, 0, 31;"
                 "vote.ballot.b32 %0, p;}" : "+r"(b) :: "memory");
    DOWN(b);
    *out = __ballot(b);
}
)"}};
    test::write_database(tree, {"a.cu"}, {"-arch=sm_75"});
    std::vector<std::string> arguments = {"fix", "--write", "-p", ".", "--sdk", test::sdk("cuda-13.0")};
    CHECK_THAT(tree.gpucompat(arguments).err, Contains("needs --unsafe") && Contains("0 errors fixed"));
    arguments.emplace_back("--unsafe");
    CHECK(tree.gpucompat(arguments).status == 0);
    CHECK_THAT(
        tree.read("a.cu"),
        Contains(R"(asm("shfl.sync.up.b32 %0, %1, %2, 0, %3;" : "=r"(b) : "r"(a), "n"(1), "r"(__activemask()));)") &&
            Contains("no shfl.up here"));
    for (const auto& [toolkit, architecture] : {std::pair("cuda-12.4", "sm_60"), std::pair("cuda-13.0", "sm_75")}) {
        const ProcessResult result =
            run_process({test::sdk(toolkit) / "bin/nvcc", "-arch", architecture, "--cubin", "a.cu"}, tree.path());
        CAPTURE(result.err, tree.read("a.cu"));
        CHECK(result.status == 0);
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
