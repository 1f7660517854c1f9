#pragma once

#include "tools/probe/cuda_api.h"
#include "tools/probe/hip_api.h"

namespace gpucompat::probe {

static_assert(cu::CU_MEMHOSTALLOC_DEVICEMAP == hip::hipHostMallocMapped &&
              cu::CU_MEM_ATTACH_GLOBAL == hip::hipMemAttachGlobal &&
              cu::CU_STREAM_CAPTURE_MODE_GLOBAL == hip::hipStreamCaptureModeGlobal);

/// The entries that CUDA's driver and HIP have in the same shape, so that one probe serves both.
struct CommonApi {
    Platform platform;

    template <class Value>
    constexpr Value pick(Value cuda, Value rocm) const {
        return platform == Platform::cuda ? cuda : rocm;
    }

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is the member being declared
#define GPUCOMPAT_COMMON(name, cuda, rocm) decltype(cu::cuda) name = pick(cu::cuda, hip::rocm)
    GPUCOMPAT_COMMON(get_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute);
    GPUCOMPAT_COMMON(synchronize, cuCtxSynchronize, hipDeviceSynchronize);
    GPUCOMPAT_COMMON(get_function, cuModuleGetFunction, hipModuleGetFunction);
    GPUCOMPAT_COMMON(unload_module, cuModuleUnload, hipModuleUnload);
    GPUCOMPAT_COMMON(launch_kernel, cuLaunchKernel, hipModuleLaunchKernel);
    GPUCOMPAT_COMMON(create_stream, cuStreamCreate, hipStreamCreateWithFlags);
    GPUCOMPAT_COMMON(destroy_stream, cuStreamDestroy_v2, hipStreamDestroy);
    GPUCOMPAT_COMMON(begin_capture, cuStreamBeginCapture_v2, hipStreamBeginCapture);
    GPUCOMPAT_COMMON(end_capture, cuStreamEndCapture, hipStreamEndCapture);
    GPUCOMPAT_COMMON(allocate, cuMemAlloc_v2, hipMalloc);
    GPUCOMPAT_COMMON(free, cuMemFree_v2, hipFree);
    GPUCOMPAT_COMMON(copy_to_device, cuMemcpyHtoD_v2, hipMemcpyHtoD);
    GPUCOMPAT_COMMON(copy_to_host, cuMemcpyDtoH_v2, hipMemcpyDtoH);
    GPUCOMPAT_COMMON(allocate_pinned, cuMemHostAlloc, hipHostMalloc);
    GPUCOMPAT_COMMON(map_pinned, cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer);
    GPUCOMPAT_COMMON(free_pinned, cuMemFreeHost, hipHostFree);
    GPUCOMPAT_COMMON(allocate_managed, cuMemAllocManaged, hipMallocManaged);
    GPUCOMPAT_COMMON(allocate_async, cuMemAllocAsync, hipMallocAsync);
    GPUCOMPAT_COMMON(free_async, cuMemFreeAsync, hipFreeAsync);
    GPUCOMPAT_COMMON(destroy_graph, cuGraphDestroy, hipGraphDestroy);
    GPUCOMPAT_COMMON(instantiate_graph, cuGraphInstantiate, hipGraphInstantiate);
    GPUCOMPAT_COMMON(launch_graph, cuGraphLaunch, hipGraphLaunch);
    GPUCOMPAT_COMMON(update_instance, cuGraphExecUpdate, hipGraphExecUpdate);
    GPUCOMPAT_COMMON(destroy_instance, cuGraphExecDestroy, hipGraphExecDestroy);
#undef GPUCOMPAT_COMMON
};

} // namespace gpucompat::probe
