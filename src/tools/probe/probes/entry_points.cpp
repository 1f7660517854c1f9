// cuGetProcAddress, whose two forms tell of a missing name in different ways.
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

namespace gpucompat::probe {
namespace {

constexpr const char* unknown_name = "cuGpucompatNoSuchFunction";

/// Launches through an address that the driver gave for cuLaunchKernel.
Outcome launch_through(Gpu& gpu, void* address) {
    if (address == nullptr) {
        throw Stop({Status::fail, "cuGetProcAddress gave a null pointer for cuLaunchKernel"});
    }
    using Launch =
        int (*)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**);
    Handle kernel = gpu.affine();
    Handle data = gpu.buffer();
    unsigned factor = 7;
    void* arguments[] = {static_cast<void*>(&data), &factor};
    gpu.driver.check("cuLaunchKernel", reinterpret_cast<Launch>(address)(kernel, 1, 1, 1, value_count, 1, 1, 0, nullptr,
                                                                         arguments, nullptr));
    gpu.expect(data, after_affine({factor}));
    return {Status::pass, "a kernel ran through the address that it gave"};
}

Outcome four_arguments(Gpu& gpu) {
    const int version = cu::cuGetProcAddress.since.cuda_code();
    void* address = nullptr;
    gpu.driver.call(cu::cuGetProcAddress, "cuLaunchKernel", &address, version, 0);
    return launch_through(gpu, address);
}

Outcome five_arguments(Gpu& gpu) {
    const int version = cu::cuGetProcAddress_v2.since.cuda_code();
    void* address = nullptr;
    int status = -1;
    gpu.driver.call(cu::cuGetProcAddress_v2, "cuLaunchKernel", &address, version, 0, &status);
    if (status != cu::CU_GET_PROC_ADDRESS_SUCCESS) {
        return {Status::fail, "cuGetProcAddress gave status " + std::to_string(status) + " for cuLaunchKernel"};
    }
    return launch_through(gpu, address);
}

Outcome missing_name(Gpu& gpu) {
    const int version = gpu.setup.driver.version.cuda_code();
    const std::string advice = "Test both the result and the pointer after each cuGetProcAddress.";
    void* address = nullptr;
    const int code = gpu.driver.invoke(cu::cuGetProcAddress, unknown_name, &address, version, 0);
    if (code != cu::CUDA_ERROR_NOT_FOUND) {
        return {Status::fail,
                "with 4 arguments an unknown name gives " + std::to_string(code) + ", not CUDA_ERROR_NOT_FOUND", "",
                advice};
    }
    const std::string message = "4 arguments: CUDA_ERROR_NOT_FOUND";
    if (gpu.setup.driver.version < cu::cuGetProcAddress_v2.since) {
        return {Status::pass, message};
    }
    int status = -1;
    address = &status;
    gpu.driver.call(cu::cuGetProcAddress_v2, unknown_name, &address, version, 0, &status);
    if (address != nullptr || status != cu::CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND) {
        return {Status::fail, "with 5 arguments an unknown name does not give a null pointer and SYMBOL_NOT_FOUND", "",
                advice};
    }
    return {Status::pass, message + "; 5 arguments: success and a null pointer"};
}

} // namespace

std::vector<Probe> entry_point_probes() {
    const Needs cuda_11_3 = {.driver = cu::cuGetProcAddress.since};
    const Needs cuda_12_0 = {.driver = cu::cuGetProcAddress_v2.since};
    return {
        {"proc-address", Platform::cuda, "cuGetProcAddress with the 4 arguments of CUDA 11", four_arguments, Code::any,
         cuda_11_3},
        {"proc-address-v2", Platform::cuda, "cuGetProcAddress with the 5 arguments of CUDA 12", five_arguments,
         Code::any, cuda_12_0},
        {"proc-address-missing", Platform::cuda, "How each form tells of an unknown name", missing_name, Code::none,
         cuda_11_3},
    };
}

} // namespace gpucompat::probe
