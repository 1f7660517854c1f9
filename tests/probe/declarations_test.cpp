// The probe's own declarations of the vendors' interfaces, against the real headers.
#include "support.h"
#include "tools/probe/toolkit.h"

#include <catch2/catch.hpp>

#include <set>
#include <sstream>

using namespace gpucompat::probe;
using namespace gpucompat::probe::test;

namespace {

/// Two signatures agree if the same registers carry the same sizes, and what their pointers point to has one size.
const std::string comparison = R"(
#include <cstddef>
#include <type_traits>
template <class Ours, class Theirs> constexpr bool same_passing() {
    if constexpr (std::is_void_v<Ours> || std::is_void_v<Theirs>) {
        return std::is_same_v<Ours, Theirs>;
    } else if constexpr (std::is_pointer_v<Ours> && !std::is_void_v<std::remove_pointer_t<Ours>>) {
        return same_passing<std::remove_cv_t<std::remove_pointer_t<Ours>>,
                            std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
    } else {
        return sizeof(Ours) == sizeof(Theirs) && !std::is_floating_point_v<Theirs>;
    }
}
template <class R, class... A> struct Shape {
    template <class S, class... B> requires(sizeof...(A) == sizeof...(B)) static constexpr bool fits(S (*)(B...)) {
        return same_passing<R, S>() && (same_passing<A, B>() && ...);
    }
};
template <class R, class... A> Shape<R, A...> shape_of(gpucompat::probe::Entry<R(A...)>);
#define ENTRY(name) static_assert(decltype(shape_of(ours::name))::fits(&::name), #name);
#define MEMBER(mine, member, type, theirs) static_assert(offsetof(ours::mine, member) == offsetof(type, theirs));
)";

std::string between(const std::string& line, const std::string& before, char after) {
    return line.substr(before.size(), line.find(after, before.size()) - before.size());
}

/// A check for each constant and entry in `header`, but for `left_out` and the entries that `release` predates.
std::string checks_for(const std::string& header, Version release, const std::set<std::string>& left_out) {
    std::string checks;
    std::istringstream lines(read_file(source_directory() / "src/tools/probe" / header));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("inline constexpr int ")) {
            const std::string name = between(line, "inline constexpr int ", ' ');
            // The real one may be a macro, so ours is quoted by its value.
            const std::string value = between(line, "inline constexpr int " + name + " = ", ';');
            checks += left_out.contains(name) ? "" : "static_assert(" + name + " == " + value + ");\n";
        } else if (line.starts_with("GPUCOMPAT_ENTRY(")) {
            const std::string name = between(line, "GPUCOMPAT_ENTRY(", ',');
            Version since;
            char comma = 0;
            std::istringstream(line.substr(line.find(','))) >> comma >> since.major >> comma >> since.minor;
            checks += since > release || left_out.contains(name) ? "" : "#undef " + name + "\nENTRY(" + name + ")\n";
        }
    }
    REQUIRE(std::ranges::count(checks, '\n') > 50);
    return checks;
}

CommandResult check_syntax(const std::string& release, const std::string& source) {
    const Folder folder;
    return run_command({"c++", "-std=c++20", "-fsyntax-only", "-w", "-D__HIP_PLATFORM_AMD__",
                        "-I" + (source_directory() / "src").string(), "-I" + (sdk(release) / "include").string(),
                        folder.write("check.cpp", source)});
}

const std::string cuda_prelude = R"(
#include "tools/probe/cuda_api.h"
namespace ours = gpucompat::probe::cu;
#define __CUDA_API_VERSION_INTERNAL // Declares the earlier forms of each function too.
#include <cuda.h>
#undef __CUDA_API_VERSION_INTERNAL
#include <cuda_runtime_api.h>
#include <fatbinary_section.h>
#include <nvrtc.h>
)" + comparison;

const std::string cuda_members = R"(
MEMBER(KernelNode, block, CUDA_KERNEL_NODE_PARAMS, blockDimX)
MEMBER(KernelNode, arguments, CUDA_KERNEL_NODE_PARAMS, kernelParams)
MEMBER(Allocation, location_type, CUmemAllocationProp, location.type)
MEMBER(Allocation, device, CUmemAllocationProp, location.id)
MEMBER(Access, device, CUmemAccessDesc, location.id)
MEMBER(Access, flags, CUmemAccessDesc, flags)
MEMBER(FatBinary, image, __fatBinC_Wrapper_t, data)
static_assert(sizeof(ours::FatBinary) == sizeof(__fatBinC_Wrapper_t));
#if CUDA_VERSION >= 12030
MEMBER(ConditionalNode, handle, CUgraphNodeParams, conditional.handle)
MEMBER(ConditionalNode, condition_type, CUgraphNodeParams, conditional.type)
MEMBER(ConditionalNode, body_count, CUgraphNodeParams, conditional.size)
MEMBER(ConditionalNode, bodies, CUgraphNodeParams, conditional.phGraph_out)
MEMBER(ConditionalNode, context, CUgraphNodeParams, conditional.ctx)
#endif
)";

const std::string hip_source = R"(
#include "tools/probe/hip_api.h"
namespace ours = gpucompat::probe::hip;
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
)" + comparison + R"(
constexpr gpucompat::probe::Version release = gpucompat::probe::Version::from_hip(HIP_VERSION);
static_assert(release.major == HIP_VERSION_MAJOR && release.minor == HIP_VERSION_MINOR);
static_assert(ours::host_memory_type(release) == hipMemoryTypeHost);
static_assert(ours::device_memory_type(release) == hipMemoryTypeDevice);
// This one has C++ overloads.
constexpr hipError_t (*malloc_async)(void**, size_t, hipStream_t) = hipMallocAsync;
static_assert(decltype(shape_of(ours::hipMallocAsync))::fits(malloc_async));
MEMBER(PointerAttributes, type, hipPointerAttribute_t, type)
MEMBER(PointerAttributes, device, hipPointerAttribute_t, device)
MEMBER(PointerAttributes, device_pointer, hipPointerAttribute_t, devicePointer)
#if HIP_VERSION_MAJOR >= 6
MEMBER(Properties6, architecture, hipDeviceProp_t, gcnArchName)
#else
MEMBER(Properties5, architecture, hipDeviceProp_t, gcnArchName)
#endif
)";

} // namespace

TEST_CASE("the CUDA declarations agree with the real headers") {
    const auto [release, version] =
        GENERATE(table<std::string, Version>({{"cuda-11.8", {11, 8}}, {"cuda-12.4", {12, 4}}, {"cuda-13.0", {13, 0}}}));
    if (!have(sdk(release))) {
        return;
    }
    // These are declared in a header that only nvcc's generated code can include.
    std::set<std::string> left_out = {"__cudaRegisterFatBinary", "__cudaRegisterFatBinaryEnd",
                                      "__cudaRegisterFunction"};
    if (version.major < 12) {
        left_out.insert({"CU_GET_PROC_ADDRESS_SUCCESS", "CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND",
                         "CU_GRAPH_NODE_TYPE_CONDITIONAL", "CU_GRAPH_COND_TYPE_WHILE", "CU_GRAPH_COND_ASSIGN_DEFAULT"});
    }
    const CommandResult result =
        check_syntax(release, cuda_prelude + cuda_members + checks_for("cuda_api.h", version, left_out));
    INFO(release << '\n' << result.output);
    CHECK(result.status == 0);
}

TEST_CASE("the HIP declarations agree with the real headers") {
    const auto [release, version] =
        GENERATE(table<std::string, Version>({{"rocm-5.7", {5, 7}}, {"rocm-6.4", {6, 4}}, {"rocm-7.2", {7, 2}}}));
    if (!have(sdk(release))) {
        return;
    }
    const std::set<std::string> left_out = {"hipMallocAsync", version.major >= 6 ? "hipGetDeviceProperties" : ""};
    const CommandResult result = check_syntax(release, hip_source + checks_for("hip_api.h", version, left_out));
    INFO(release << '\n' << result.output);
    CHECK(result.status == 0);
}

TEST_CASE("the comparison notices a parameter of another size") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string wrong =
        "namespace gpucompat::probe::cu { GPUCOMPAT_ENTRY(cuMemGetInfo_v2, 0, 0, int(int*, int*)); }\n"
        "ENTRY(cuMemGetInfo_v2)\n";
    CHECK_THAT(check_syntax("cuda-12.4", cuda_prelude + wrong).output,
               Catch::Contains("static assertion failed: cuMemGetInfo_v2"));
}

TEST_CASE("each name that a real cuda.h gives to a function is one that its driver exports") {
    const std::string release = GENERATE("cuda-12.4", "cuda-13.0");
    if (!have(sdk(release))) {
        return;
    }
    const auto names = renamed_driver_functions(toolkit_at(sdk(release), Platform::cuda));
    CHECK(names.at("cuCtxCreate") == (release == "cuda-12.4" ? "cuCtxCreate_v2" : "cuCtxCreate_v4"));
    CHECK(names.at("cuMemcpyHtoD") == "cuMemcpyHtoD_v2");
    const std::string stub = read_file(sdk(release) / "targets/x86_64-linux/lib/stubs/libcuda.so");
    Words unexported;
    for (const auto& [plain, exported] : names) {
        if (stub.find(exported + '\0') == std::string::npos) {
            unexported.push_back(exported);
        }
    }
    INFO(gpucompat::join(unexported, ", "));
    CHECK(unexported.empty());
}
