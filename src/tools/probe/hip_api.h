// The part of HIP's binary interface that the probes use, from ROCm 5 on, so that they build without its headers.
#pragma once

#include "tools/probe/library.h"

#include <cstddef>

namespace gpucompat::probe::hip {

inline constexpr int hipErrorNoDevice = 100;
inline constexpr int hipDeviceAttributeCanMapHostMemory = 3;
inline constexpr int hipDeviceAttributeManagedMemory = 24;
inline constexpr int hipDeviceAttributeWarpSize = 87;
inline constexpr int hipDeviceAttributeMemoryPoolsSupported = 88;
inline constexpr int hipHostMallocMapped = 2;
inline constexpr int hipMemAttachGlobal = 1;
inline constexpr int hipStreamCaptureModeGlobal = 0;

/// ROCm 6 renumbered `hipMemoryType`.
constexpr int host_memory_type(Version runtime) {
    return runtime.major >= 6 ? 1 : 0;
}

constexpr int device_memory_type(Version runtime) {
    return runtime.major >= 6 ? 2 : 1;
}

/// `hipDeviceProp_t` until ROCm 5.7.
struct alignas(8) Properties5 {
    char name[256];
    char before[140];
    char architecture[256];
    char after[140];
};

/// `hipDeviceProp_t` from ROCm 6.0.
struct alignas(8) Properties6 {
    char name[256];
    char before[904];
    char architecture[256];
    char after[56];
};

struct PointerAttributes {
    int type = -1;
    int device = -1;
    Handle device_pointer = nullptr;
    void* host_pointer = nullptr;
    int managed = 0;
    unsigned flags = 0;
};

using std::size_t;

// The runtime.
GPUCOMPAT_ENTRY(hipRuntimeGetVersion, 0, 0, int(int*));
GPUCOMPAT_ENTRY(hipGetErrorName, 0, 0, const char*(int));
GPUCOMPAT_ENTRY(hipGetDeviceCount, 0, 0, int(int*));
GPUCOMPAT_ENTRY(hipGetDeviceProperties, 0, 0, int(Properties5*, int));
GPUCOMPAT_ENTRY(hipGetDevicePropertiesR0600, 6, 0, int(Properties6*, int));
GPUCOMPAT_ENTRY(hipDeviceGetAttribute, 0, 0, int(int*, int, int));
GPUCOMPAT_ENTRY(hipSetDevice, 0, 0, int(int));
GPUCOMPAT_ENTRY(hipDeviceSynchronize, 0, 0, int());
GPUCOMPAT_ENTRY(hipModuleLoadData, 0, 0, int(Handle*, const void*));
GPUCOMPAT_ENTRY(hipModuleGetFunction, 0, 0, int(Handle*, Handle, const char*));
GPUCOMPAT_ENTRY(hipModuleUnload, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(hipModuleLaunchKernel, 0, 0,
                int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                    void**));
GPUCOMPAT_ENTRY(hipStreamCreateWithFlags, 0, 0, int(Handle*, unsigned));
GPUCOMPAT_ENTRY(hipStreamDestroy, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(hipStreamBeginCapture, 0, 0, int(Handle, int));
GPUCOMPAT_ENTRY(hipStreamEndCapture, 0, 0, int(Handle, Handle*));

GPUCOMPAT_ENTRY(hipMalloc, 0, 0, int(Handle*, size_t));
GPUCOMPAT_ENTRY(hipFree, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(hipMemcpyHtoD, 0, 0, int(Handle, const void*, size_t));
GPUCOMPAT_ENTRY(hipMemcpyDtoH, 0, 0, int(void*, Handle, size_t));
GPUCOMPAT_ENTRY(hipHostMalloc, 0, 0, int(void**, size_t, unsigned));
GPUCOMPAT_ENTRY(hipHostGetDevicePointer, 0, 0, int(Handle*, void*, unsigned));
GPUCOMPAT_ENTRY(hipHostFree, 0, 0, int(void*));
GPUCOMPAT_ENTRY(hipMallocManaged, 0, 0, int(Handle*, size_t, unsigned));
GPUCOMPAT_ENTRY(hipPointerGetAttributes, 0, 0, int(PointerAttributes*, const void*));
GPUCOMPAT_ENTRY(hipMallocAsync, 5, 2, int(Handle*, size_t, Handle));
GPUCOMPAT_ENTRY(hipFreeAsync, 5, 2, int(Handle, Handle));

GPUCOMPAT_ENTRY(hipGraphDestroy, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(hipGraphInstantiate, 0, 0, int(Handle*, Handle, Handle*, char*, size_t));
GPUCOMPAT_ENTRY(hipGraphLaunch, 0, 0, int(Handle, Handle));
GPUCOMPAT_ENTRY(hipGraphExecDestroy, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(hipGraphExecUpdate, 0, 0, int(Handle, Handle, Handle*, int*));

// hiprtc.
GPUCOMPAT_ENTRY(hiprtcCreateProgram, 0, 0,
                int(Handle*, const char*, const char*, int, const char* const*, const char* const*));
GPUCOMPAT_ENTRY(hiprtcCompileProgram, 0, 0, int(Handle, int, const char* const*));
GPUCOMPAT_ENTRY(hiprtcGetProgramLogSize, 0, 0, int(Handle, size_t*));
GPUCOMPAT_ENTRY(hiprtcGetProgramLog, 0, 0, int(Handle, char*));
GPUCOMPAT_ENTRY(hiprtcGetCodeSize, 0, 0, int(Handle, size_t*));
GPUCOMPAT_ENTRY(hiprtcGetCode, 0, 0, int(Handle, char*));

} // namespace gpucompat::probe::hip
