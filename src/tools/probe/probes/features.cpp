// Features of device code. Each kernel's result is worked out again here, in integers.
#include "base/syntax/text.h"
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

#include <numeric>

namespace gpucompat::probe {
namespace {

using Formula = std::function<unsigned(const Values& input, unsigned i)>;

Values results_of(const Formula& formula) {
    const Values input = seeds();
    Values results = {};
    for (unsigned i = 0; i < value_count; ++i) {
        results[i] = formula(input, i);
    }
    return results;
}

unsigned reversed(const Values& input, unsigned i) {
    return input[value_count - 1 - i];
}

void expect_kernel(Gpu& gpu, const std::string& name, const Formula& formula, unsigned blocks = 1) {
    Handle kernel = gpu.kernel(name);
    Handle data = gpu.buffer();
    gpu.launch(kernel, data, 0, nullptr, blocks);
    gpu.expect(data, results_of(formula));
}

Outcome warp_shuffle(Gpu& gpu) {
    expect_kernel(gpu, "warp_shuffle", [](const Values& input, unsigned i) {
        const unsigned* warp = &input[i - i % 32];
        return std::accumulate(warp, warp + 32, 0U);
    });
    return {Status::pass, "each warp summed its values with __shfl_xor_sync"};
}

Outcome double_atomics(Gpu& gpu) {
    expect_kernel(gpu, "double_atomics",
                  [](const Values& input, unsigned) { return std::accumulate(input.begin(), input.end(), 0U); });
    return {Status::pass, "256 atomic additions kept double precision"};
}

Outcome fp16(Gpu& gpu) {
    expect_kernel(gpu, "fp16", [](const Values& input, unsigned i) { return rounded(input[i] * input[i] + 1, 11); });
    return {Status::pass, "__half multiply-adds were rounded exactly"};
}

Outcome bf16(Gpu& gpu) {
    expect_kernel(gpu, "bf16", [](const Values& input, unsigned i) { return rounded(input[i] * input[i] + 1, 8); });
    return {Status::pass, "__nv_bfloat16 multiply-adds were rounded exactly"};
}

Outcome fp8(Gpu& gpu) {
    expect_kernel(gpu, "fp8", [](const Values& input, unsigned i) { return rounded(input[i], 4); });
    return {Status::pass, "conversions to E4M3 were rounded exactly"};
}

Outcome tensor_cores(Gpu& gpu) {
    expect_kernel(gpu, "tensor_cores", [](const Values& input, unsigned i) {
        unsigned sum = 0;
        for (unsigned k = 0; k < 16; ++k) {
            sum += input[i - i % 16 + k] * input[k * 16 + i % 16];
        }
        return sum;
    });
    return {Status::pass, "a 16 x 16 WMMA product was exact"};
}

Outcome async_copy(Gpu& gpu) {
    expect_kernel(gpu, "async_copy", reversed);
    return {Status::pass, "an asynchronous copy reached shared memory"};
}

Outcome cooperative_launch(Gpu& gpu) {
    gpu.require_attribute(cu::CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, "cooperative launch");
    Handle kernel = gpu.kernel("cooperative_launch");
    Handle data = gpu.buffer();
    void* arguments[] = {static_cast<void*>(&data)};
    constexpr unsigned blocks = 4;
    gpu.driver.call(cu::cuLaunchCooperativeKernel, kernel, blocks, 1, 1, value_count / blocks, 1, 1, 0, nullptr,
                    arguments);
    gpu.expect(data, results_of(reversed));
    return {Status::pass, "four blocks met at a grid barrier"};
}

Outcome clusters(Gpu& gpu) {
    gpu.require_attribute(cu::CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, "cluster launch");
    expect_kernel(gpu, "clusters", reversed, 2);
    return {Status::pass, "two blocks read each other's shared memory"};
}

Outcome wavefront_size(Gpu& gpu) {
    const int size = gpu.attribute(hip::hipDeviceAttributeWarpSize);
    expect_kernel(gpu, "wavefront", [size](const Values&, unsigned) { return static_cast<unsigned>(size); });
    return {Status::pass, "a wavefront has " + std::to_string(size) + " lanes, as the runtime says"};
}

Probe feature(const std::string& id, const std::string& summary, Outcome (*run)(Gpu&), Needs needs) {
    return {id, Platform::cuda, summary, run, Code::toolkit, needs, When::unless_quick, replaced(id, "-", "_")};
}

} // namespace

std::vector<Probe> feature_probes() {
    return {
        feature("warp-shuffle", "Warp shuffles", warp_shuffle, {30, {}, {9, 0}}),
        feature("double-atomics", "atomicAdd on a double", double_atomics, {60, {}, {8, 0}}),
        feature("fp16", "Arithmetic on __half", fp16, {53, {}, {9, 0}}),
        feature("bf16", "Arithmetic on __nv_bfloat16", bf16, {80, {}, {11, 0}}),
        feature("fp8", "Conversion to and from E4M3", fp8, {89, {}, {11, 8}}),
        feature("tensor-cores", "A WMMA matrix product", tensor_cores, {70, {}, {9, 0}}),
        feature("async-copy", "An asynchronous copy to shared memory", async_copy, {80, {}, {11, 0}}),
        // Before CUDA 11 a grid barrier needed a device link.
        feature("cooperative-launch", "A barrier across a whole grid", cooperative_launch, {60, {}, {11, 0}}),
        feature("clusters", "Distributed shared memory in a block cluster", clusters, {90, {11, 8}, {11, 8}}),
        {"wavefront-size", Platform::rocm, "Kernels have the wavefront size that the runtime reports", wavefront_size,
         Code::toolkit, Needs(), When::unless_quick, "wavefront"},
    };
}

} // namespace gpucompat::probe
