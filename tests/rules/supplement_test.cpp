#include "knowledge/rules/supplement.h"

#include "base/io/json.h"
#include "base/io/resource.h"
#include "knowledge/rules/rules.h"

#include <catch2/catch.hpp>

using namespace gpucompat;

namespace {

const Rules& rules() {
    static const Rules shared;
    return shared;
}

std::string releases_with(const std::string& name, Family family) {
    return describe_ranges(rules().history.releases_with(name, family), rules().catalog.releases(family));
}

std::string releases_with_header(const std::string& name, Family family) {
    return describe_ranges(rules().history.releases_with_header(name), rules().catalog.releases(family));
}

std::string parameter_on(const std::string& name, const char* release, std::size_t index) {
    for (const Declaration& form : rules().history.declarations(name)) {
        if (form.releases.contains(*parse_release(release)) && !form.cxx_only) {
            return form.parameters.at(index).type;
        }
    }
    return "none";
}

} // namespace

TEST_CASE("the supplement's files fit their schema", "[supplement]") {
    const auto files = resources_under("supplement/");
    REQUIRE_FALSE(files.empty());
    for (const auto& [name, text] : files) {
        CHECK_NOTHROW(validate_json(parse_json(text, name), "supplement", name));
    }
}

TEST_CASE("every fact has a source, and an interval that ends in a known release", "[supplement]") {
    for (const Family family : all_families) {
        std::vector<std::string> faulty;
        const auto facts = supplement_facts(family);
        for (const DatedFact& fact : facts) {
            if (fact.source.empty() || fact.after >= fact.by || !rules().catalog.releases(family).contains(fact.by)) {
                faulty.push_back(fact.symbol);
            }
        }
        CHECK(facts.empty() == (family == Family::torch));
        CAPTURE(faulty);
        CHECK(faulty.empty());
    }
}

TEST_CASE("a symbol's facts come oldest first, in its own family", "[supplement]") {
    const auto facts = supplement_facts(Family::cuda, "cudaErrorDeviceUninitilialized");
    REQUIRE(facts.size() == 2);
    CHECK(facts[0].change == ChangeKind::added);
    CHECK(facts[1].change == ChangeKind::removed);
    CHECK(facts[1].before == "cudaErrorDeviceUninitilialized = 201");
    CHECK(facts[1].header == "driver_types.h");
    CHECK(supplement_facts(Family::rocm, "cudaErrorDeviceUninitilialized").empty());
}

TEST_CASE("a component is complete only from the release that its file names", "[supplement]") {
    CHECK(is_supplement_complete({Family::cuda, 10, 0}, "runtime"));
    CHECK_FALSE(is_supplement_complete({Family::cuda, 9, 2}, "runtime"));
    CHECK_FALSE(is_supplement_complete({Family::cuda, 10, 0}, "NVTX"));
}

TEST_CASE("releases without headers have the dates that the vendors give", "[supplement]") {
    CHECK_THAT(releases_with("cudaGraphExecKernelNodeSetParams", Family::cuda), Catch::StartsWith("10.1-"));
    CHECK_THAT(releases_with("cuMemCreate", Family::cuda), Catch::StartsWith("10.2-"));
    CHECK_THAT(releases_with("cuGetProcAddress", Family::cuda), Catch::StartsWith("11.3-"));
    CHECK_THAT(releases_with("cudaGraphInstantiateWithFlags", Family::cuda), Catch::StartsWith("11.4-"));
    CHECK_THAT(releases_with("cuMemGetHandleForAddressRange", Family::cuda), Catch::StartsWith("11.7-"));
    CHECK_THAT(releases_with("cudaGetDriverEntryPointByVersion", Family::cuda), Catch::StartsWith("12.5-"));
    CHECK_THAT(releases_with("hipPointerAttribute_t::type", Family::rocm), Catch::StartsWith("5.5-"));
    CHECK_THAT(releases_with("ncclCommSplit", Family::nccl), Catch::StartsWith("2.18-"));
    CHECK_THAT(releases_with_header("cuda_bf16.h", Family::cuda), Catch::StartsWith("11.0-"));
    CHECK(releases_with("cusparseScsrmv", Family::cuda) == "10.0-10.2");
    CHECK(releases_with("cudaPointerAttributes::memoryType", Family::cuda) == "10.0-10.2");
    CHECK(releases_with("hipDeviceProp_t::gcnArch", Family::rocm) == "5.0-5.7");
    CHECK(releases_with("hipblasDatatype_t", Family::rocm) == "5.0-6.4");
}

TEST_CASE("a node's dependencies are const only from CUDA 10.1", "[supplement]") {
    for (const char* name : {"cudaGraphAddKernelNode", "cudaGraphAddMemcpyNode", "cudaGraphAddEmptyNode"}) {
        CHECK(parameter_on(name, "cuda@10.0", 2) == "cudaGraphNode_t *");
        CHECK(parameter_on(name, "cuda@10.1", 2) == "const cudaGraphNode_t *");
    }
}

TEST_CASE("everyday names are settled on every release", "[supplement]") {
    for (const char* name :
         {"cudaMalloc", "cudaMallocManaged", "cudaLaunchKernel", "cudaStreamWaitEvent", "cudaErrorNotReady",
          "cudaDeviceProp::major", "cuLaunchKernel", "cublasSgemm", "cudaDataType_t", "atomicAdd", "dim3::dim3",
          "__half2float", "__shfl_xor_sync", "thrust::device_vector"}) {
        INFO(name);
        CHECK(rules().history.releases_with(name, Family::cuda) == rules().catalog.releases(Family::cuda));
    }
    for (const char* name : {"hipMalloc", "hipEventRecord", "hipMemcpy2DAsync", "float4",
                             "hipDeviceProp_t::gcnArchName", "hipblasSgemm", "rocblas_sgemm"}) {
        INFO(name);
        CHECK(rules().history.releases_with(name, Family::rocm) == rules().catalog.releases(Family::rocm));
    }
}
