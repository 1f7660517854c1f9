#include "base/model/report_names.h"
#include "explain/explaining.h"
#include "tools/explain/topic.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;

namespace {

std::string topic(const std::string& name) {
    return explain_topic(test::knowledge(), name);
}

} // namespace

TEST_CASE("a function is shown with its signatures, its migration and the guard to write", "[explain]") {
    for (const char* name : {"cuCtxCreate", "cuCtxCreate_v2", "cuCtxCreate_v4", "cuCtxCreate()"}) {
        CHECK_THAT(topic(name),
                   Contains("10.0-12.9  CUresult cuCtxCreate(CUcontext *pctx, unsigned int flags, CUdevice dev)") &&
                       Contains("CUctxCreateParams") && Contains("#if CUDA_VERSION >= 13000"));
    }
}

TEST_CASE("members, headers and architectures are explained too", "[explain]") {
    CHECK_THAT(topic("cudaDeviceProp::clockRate"),
               Contains("absent") && Contains("#if CUDART_VERSION < 13000") && Contains("cudaDevAttrClockRate"));
    CHECK_THAT(topic("cuda_fp8.h"), Contains("10.0-11.7  absent"));
    CHECK_THAT(topic("sm_35"), Contains("CUDA 10.0-11.8"));
    CHECK_THAT(topic("cuMemCreate"), Contains("Dated from: ") && Contains("#if CUDA_VERSION >= 10020"));
    CHECK_THAT(topic("ncclCommSplit"), Contains("#if NCCL_VERSION_CODE >= 21800"));
}

TEST_CASE("every rule that a finding can carry is explained", "[explain]") {
    CHECK_THAT(topic("cuda/cuGetProcAddress-status-parameter"), Contains("12.0") && Contains("#if"));
    CHECK_THAT(topic("toolchain/gcc-too-new"), Contains("-ccbin"));
    for (const std::string_view kind : names_of(FindingKind{})) {
        CHECK_THAT(topic("rocm/" + std::string(kind)), Contains(std::string(kind) + "\n  "));
    }
}

TEST_CASE("the rules that the advice for logs points to exist", "[explain]") {
    std::size_t pointers = 0;
    for (const KnownFault& fault : test::knowledge().log_rules.faults) {
        for (const std::string& step : fault.advice) {
            if (step.starts_with("See `gpucompat explain ")) {
                const std::size_t begin = step.rfind(' ') + 1;
                CHECK_NOTHROW(topic(step.substr(begin, step.rfind('`') - begin)));
                ++pointers;
            }
        }
    }
    CHECK(pointers > 0);
}

TEST_CASE("an unknown name is refused with near ones", "[explain]") {
    CHECK_THROWS_WITH(topic("cuCtxCraete"), Contains("did you mean cuCtxCreate"));
    CHECK_THROWS_WITH(topic("memoryClockRate"), Contains("cudaDeviceProp::memoryClockRate"));
    CHECK_THROWS_WITH(topic(""), Contains("name one such as"));
    CHECK_THROWS_WITH(topic(std::string(100000, 'a')), Contains("at most 200 characters"));
}
