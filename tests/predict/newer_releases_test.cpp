// Releases that are newer than all the headers that the history was generated from.
#include "base/syntax/text.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

Report scan_with_cache(const Tree& tree, const std::string& targets, Caching caching) {
    ScanOptions options = options_for(tree, {"cuda-12.4"}, targets);
    options.caching = caching;
    return scan(options);
}

} // namespace

TEST_CASE("past the newest headers, what is unchanged builds and what was removed stays removed") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Caching caching = GENERATE(Caching::off, Caching::on);
    const Tree plain{{"a.cu", "__global__ void k(int* p) { atomicAdd(p, 1); }\n"
                              "void f(int* p) { cudaMalloc(&p, 4); k<<<1, 1>>>(p); }\n"}};
    CHECK(status_on(scan_with_cache(plain, "cuda@13.2,cuda@13.3", caching), "cuda@13.3") == Status::ok);
    const Tree old{{"a.c", "#include <cuda_runtime.h>\nint f(struct cudaDeviceProp* p) { return p->clockRate; }\n"}};
    CHECK(errors_on(scan_with_cache(old, "cuda@13.2,cuda@13.3", caching), "cuda@13.3") ==
          std::vector<std::string>{"a.c:2:45 cudaDeviceProp::clockRate"});
}

TEST_CASE("a name that may be new in such a release is no error there") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{
        {"a.cpp", "#include <cuda.h>\n#if CUDA_VERSION >= 13020\nint f() { return cuNotYetKnown(); }\n#endif\n"}};
    write_database(tree, {"a.cpp"});
    const Report report = scan_with_cache(tree, "cuda@13.1..13.3", GENERATE(Caching::off, Caching::on));
    CHECK(status_on(report, "cuda@13.1") == Status::ok);
    CHECK(status_on(report, "cuda@13.2") == Status::broken);
    CHECK(status_on(report, "cuda@13.3") == Status::incomplete);
}

TEST_CASE("a function that is built into nvcc fails on the releases before it") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu", "__global__ void k(unsigned* p) { *p = __nv_atomic_fetch_add(p, 1u, 0, 3); }\n"}};
    write_database(tree, {"a.cu"}, {"-arch=sm_90"});
    const Report report = scan_with_cache(tree, "cuda@12.4..13.0", GENERATE(Caching::off, Caching::on));
    CHECK(errors_on(report, "cuda@12.4") == std::vector<std::string>{"a.cu:1:39 __nv_atomic_fetch_add"});
    CHECK(status_on(report, "cuda@12.6") == Status::broken);
    CHECK(status_on(report, "cuda@12.8") == Status::ok);
    CHECK(status_on(report, "cuda@13.0") == Status::ok);
}

TEST_CASE("an experimental function is known where its headers were read, and not vouched for past them") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.c", "#include <cusparse.h>\nint f(size_t* size) {\n"
                            "return cusparseSpMVOp_bufferSize(0, 0, 0, 0, 0, 0, CUDA_R_64F, size); }\n"}};
    write_database(tree, {"a.c"}, {"-DCUSPARSE_ENABLE_EXPERIMENTAL_API"});
    const Report report = scan_with_cache(tree, "cuda@13.0,cuda@13.2,cuda@13.3", GENERATE(Caching::off, Caching::on));
    CHECK(status_on(report, "cuda@13.0") == Status::broken);
    CHECK(status_on(report, "cuda@13.2") == Status::ok);
    CHECK(status_on(report, "cuda@13.3") == Status::incomplete);
}
