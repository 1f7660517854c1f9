#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

constexpr const char* callees = R"(__device__ int d() { return 0; }
int h() { return 0; }
template <class T> __device__ void t(T) {}
template <class T> void u(T) {}
template <class F> __global__ void run(F f) { f(); }
)";

/// Each with whether nvcc 12.4 compiles it.
const std::vector<std::pair<std::string, bool>> calls = {
    {"void f() { d(); }", false},
    {"void f() { if (0) d(); }", false},
    {"void f() { (void)sizeof(d()); decltype(d()) x; }", true},
    {"void f() { auto p = &d; }", true},
    {"void f() { auto l = [] { d(); }; }", false},
    {"void f() { auto l = [](auto x) { d(); }; }", false},
    {"void f() { auto l = [](auto x) { t(x); }; }", true},
    {"void f() { auto l = [](auto x) { t(x); }; l(1); }", false},
    {"void f() { auto l = [] __device__ { d(); }; }", true},
    {"void f() { auto l = [] __device__ { h(); }; }", true},
    {"void f() { auto l = [] __device__ { h(); }; run<<<1, 1>>>(l); }", false},
    {"void f() { auto l = [] __host__ __device__ { d(); }; }", false},
    {"void f() { auto l = [] __host__ __device__ { h(); }; run<<<1, 1>>>(l); }", true},
    {"__host__ __device__ void f() { d(); }", false},
    {"__host__ __device__ inline void f() { d(); }", false},
    {"__host__ __device__ void f() { h(); }", true},
    {"__host__ __device__ inline void f() { h(); } __global__ void g() { f(); }", true},
    {"template <class T> __host__ __device__ void f(T) { d(); } void g() { f(1); }", false},
    {"template <class T> __host__ __device__ void f(T x) { t(x); } void g() { f(1); }", true},
    {"template <class T> __host__ __device__ void f(T x) { h(); } __global__ void g() { f(1); }", true},
    {"struct S { __host__ __device__ void f() { d(); } };", false},
    {"template <class T> void f(T) { d(); }", false},
    {"template <class T> void f(T x) { t(x); } void g() { f(1); }", true},
    {"template <class T> struct S { void f() { d(); } };", false},
    {"template <class T> struct S { void f() { t(T()); } }; void g() { S<int>().f(); }", true},
    {"template <class T> __device__ void f(T) { h(); }", true},
    {"template <class T> __global__ void f(T) { h(); }", true},
    {"template <class T> __device__ void f(T) { h(); } __device__ void g() { f(1); }", false},
    {"template <class T> __device__ void f(T x) { u(x); } __global__ void g() { f(1); }", false},
    {"template <class T> __device__ void f(T x) { u(x); } __device__ inline void g() { f(1); }", true},
    {"__device__ void f() { h(); }", false},
    {"__device__ inline void f() { h(); }", true},
    {"__device__ inline void f() { h(); } __device__ void g() { f(); }", false},
    {"struct S { __device__ void f() { h(); } };", true},
    {"__global__ void f() { if (0) h(); }", false},
    {"__global__ void f() { if constexpr (false) h(); }", true},
    {"void f() { if constexpr (false) d(); }", true},
    {"__global__ void f() { (void)sizeof(h()); }", true},
    {"__global__ void f() { auto l = [] { h(); }; }", true},
    {"__global__ void f() { auto l = [] { h(); }; l(); }", false},
    {"__global__ static void f() { h(); }", false},
    {"__device__ int e(); void f() { e(); }", false},
    {"int e(); __global__ void f() { e(); }", false},
    {"int e(); __global__ void f() { e(); } __host__ __device__ int e() { return 0; }", true},
    {"__device__ int e(); void f() { e(); } __host__ __device__ int e() { return 0; }", false},
    {"int e(); __global__ void f() { e(); } __device__ int e() { return 0; }", true},
    {"int e(); void f() { e(); } __device__ int e() { return 0; }", true},
    {"struct S { void m() {} }; __global__ void f() { S().m(); }", false},
    {"struct S { S() {} }; __global__ void f() { S s; }", false},
    {"struct S { __device__ S() {} }; void f() { S s; }", false},
    {"struct S { __device__ void m() {} }; void f() { S().m(); }", false},
    {"struct S { __device__ int operator+(int) { return 0; } }; void f() { S() + 1; }", false},
    {"void f() { __syncthreads(); }", false},
    {"__host__ __device__ void f() { __syncthreads(); }", false},
    {"__device__ inline void f() { cudaThreadExit(); }", true},
    {"__device__ void f() { cudaDeviceReset(); }", false},
    {"template <class T> void f(T) { __syncthreads(); }", false},
    {"__device__ inline void f() { h(); } __global__ void g(void (**p)()) { *p = f; }", false},
    {"#pragma nv_exec_check_disable\n__host__ __device__ void f() { d(); }", true},
    {"__device__ int e(int); template <class T> void f(T x) { e(x); } void g() { f(1); }", true},
    {"__host__ __device__ void f() { auto l = [] { d(); }; }", false},
    {"struct S { __device__ S() {} }; struct U { S s; U() {} };", true},
    {"struct S { S() {} }; __global__ void k() { __shared__ S s; }", true},
    {"struct S { ~S() {} }; __global__ void f() { S(); }", false},
    {"struct S { ~S() {} }; struct U { S s; }; __global__ void f() { U u; }", false},
    {"struct S { ~S() {} }; struct U : S {}; __global__ void f() { U u; }", false},
    {"struct S { ~S() {} }; struct U { S s; __device__ ~U() {} }; __global__ void f() { U u; }", false},
    {"struct S { ~S() {} }; struct U { S s; __host__ __device__ ~U() {} }; __global__ void f() { U u; }", true},
    {"struct S { S() {} }; struct U { S s; }; __global__ void f() { U u; }", false},
    {"struct S { S() {} }; struct U { S s; __device__ U() {} }; __global__ void f() { U u; }", false},
    {"struct S { __device__ ~S() {} }; void f() { S(); }", true},
    {"struct S { ~S() {} }; __device__ S f() { return S(); }", true},
    {"constexpr int c() { return 2; } __global__ void f() { int a[c()]; }", false},
    {"constexpr int c() { return 2; } template <int N> struct A {}; __global__ void f() { A<c()> a; }", false},
    {"constexpr int c() { return 2; } __global__ void f() { if constexpr (c() == 2) {} }", false},
    {"constexpr int c() { return 2; } template <class T> __global__ void f() { int a[c()]; }", true},
    {"constexpr int c() { return 2; } __device__ inline void f() { int a[c()]; }", false},
    {"constexpr int c() { return 2; } __host__ __device__ void f() { int a[c()]; }", true},
    {"constexpr int c() { return 2; } __global__ void f(int (*p)[c()]) {}", true},
    {"__device__ constexpr int c() { return 2; } void f() { int a[c()]; }", false},
    {"struct S { constexpr operator int() const { return 1; } }; __global__ void f(int* p) { *p = S(); }", false},
    {"struct S { operator int() const { return 1; } }; __global__ void f(int* p) { *p = S(); }", false},
    {"int x; __global__ void f(int* p) { *p = x; }", false},
    {"int x; __host__ __device__ int f() { return x; }", false},
    {"int x; __global__ void f(int* p) { *p = sizeof(x); }", true},
    {"__host__ __device__ void f() { throw 1; }", false},
    {"__global__ void f(int n) { __shared__ int x[n]; }", false},
    {"__global__ void f(int n) { int x[n]; }", false},
    {"struct S { ~S() {} }; struct U { S s; }; __global__ void f() { U u; } void g() { U u; }", true},
    {"int x; __global__ void f(int* p) { if (false) *p = x; }", false},
    {"int x; __global__ void f(int* p) { *p = false ? x : 0; }", true},
    {"int x; __global__ void f(int* p) { (void)x; }", true},
    {"int x; __global__ void f(int* p) { return; *p = x; }", false},
    {"int x; static __host__ __device__ int f() { return x; }", true},
    {"__managed__ int x; __global__ void f() { x = 1; }", true},
    {"constexpr int c() { return 2; } struct A { int n = c(); }; __global__ void f() { A a{}; }", true},
    {"struct S { S() {} }; struct U { S s; }; __global__ void f() { __shared__ U u; }", true},
    {"__device__ inline void f() { throw 1; }", false},
    {"int x; __host__ __device__ inline int f() { return x; } int g() { return f(); }", false},
    {"int x; __host__ __device__ inline int f() { return x; }", true},
    {"const int x[2] = {1, 2}; __global__ void f(int* p) { *p = x[*p]; }", false},
    {"constexpr int x[2] = {1, 2}; __global__ void f(int* p) { constexpr int y = x[1]; *p = y; }", true},
    {"__global__ void f() { __shared__ int x = 1; }", false},
    {"struct S { __device__ S() {} }; __global__ void f() { __shared__ S s; __shared__ S t[2]; }", true},
    {"void f() { __shared__ int x; }", false},
    {"void f() { extern __shared__ int x[]; }", true},
    {"__constant__ int c; __global__ void f() { ++c; }", false},
    {"__constant__ int c; void f() { c = 1; }", false},
    {"__constant__ int c[2]; __global__ void f() { c[0] = 1; }", true},
    {"__global__ void f(int, ...) {}", false},
    {"__device__ void f(int, ...) {}", true},
    {"__global__ void f() {} __device__ inline void g() { f<<<1, 1>>>(); }", false},
    {"void f() { auto l = [] __device__ { return 1; }; l(); }", false},
    {"template <class F> void g(F f) { f(); } void f() { g([] __device__ { return 1; }); }", true},
};

} // namespace

TEST_CASE("a use across sides is an error just where nvcc makes it one") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree;
    std::vector<std::string> files;
    for (const auto& [code, builds] : calls) {
        tree.write(files.emplace_back(fmt::format("{}.cu", files.size())), callees + code + '\n');
    }
    write_database(tree, files, {"-arch=sm_80", "--extended-lambda"});
    const Report report = scan(options_for(tree, {"cuda-12.4"}));
    CHECK(report.unchecked.empty());
    for (std::size_t i = 0; i < calls.size(); ++i) {
        INFO(calls[i].first);
        CHECK(std::ranges::none_of(report.findings, [&](const Finding& finding) {
                  return finding.severity == Severity::error && finding.place.file == files[i];
              }) == calls[i].second);
    }
}

TEST_CASE("a launch from device code is ok only with relocatable device code") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    for (const std::string mark : {"__global__", "__device__"}) {
        for (const std::string flag : {"-rdc=true", "-rdc=false"}) {
            CAPTURE(mark, flag);
            const Tree tree{{"a.cu", "__global__ void f() {}\n" + mark + " void g() { f<<<1, 1>>>(); }\n"}};
            write_database(tree, {"a.cu"}, {"-arch=sm_80", flag});
            const Report report = scan(options_for(tree, {"cuda-12.4"}));
            CHECK((report.findings.empty() && report.unchecked.empty()) == (flag == "-rdc=true"));
        }
    }
}

TEST_CASE("the host pass makes no instance that only the device runs, unless the code names it") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string start = "#ifdef __CUDA_ARCH__\n__device__ void d(float*) {}\n#endif\n"
                              "template <class T> __global__ void k(T* p) { d(p); }\n";
    const Tree tree{
        {"a.cu", start + "template <class T> void f() { k<T><<<1, 1>>>(0); }\nvoid g() { f<float>(); }\n"},
        {"named.cu", start + "template __global__ void k(float*);\n"},
        {"wrong.cu", start + "template <class T> void f() { k<T><<<1, 1>>>(0); }\nvoid g() { f<int>(); }\n"}};
    write_database(tree, {"a.cu", "named.cu", "wrong.cu"}, {"-arch=sm_80"});
    std::set<std::string> faulty;
    for (const Unchecked& each : scan(options_for(tree, {"cuda-12.4"})).unchecked) {
        faulty.insert(each.file);
    }
    CHECK(faulty == std::set<std::string>{"named.cu", "wrong.cu"});
}
