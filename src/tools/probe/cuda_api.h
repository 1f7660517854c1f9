// The part of CUDA's binary interface that the probes use, so that they build without its headers.
// An entry has its exported name: `cuGraphInstantiate` is the form of CUDA 10, whatever cuda.h now makes of it.
#pragma once

#include "tools/probe/library.h"

#include <cstddef>
#include <cstdint>

namespace gpucompat::probe::cu {

inline constexpr int CUDA_ERROR_STUB_LIBRARY = 34;
inline constexpr int CUDA_ERROR_NO_DEVICE = 100;
inline constexpr int CUDA_ERROR_INVALID_PTX = 218;
inline constexpr int CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222;
inline constexpr int CUDA_ERROR_NOT_FOUND = 500;
inline constexpr int CUDA_ERROR_NOT_SUPPORTED = 801;

inline constexpr int CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19;
inline constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
inline constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
inline constexpr int CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83;
inline constexpr int CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89;
inline constexpr int CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95;
inline constexpr int CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102;
inline constexpr int CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115;
inline constexpr int CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH = 120;
inline constexpr int CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED = 124;

inline constexpr int CU_JIT_ERROR_LOG_BUFFER = 5;
inline constexpr int CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;
inline constexpr int CU_GET_PROC_ADDRESS_SUCCESS = 0;
inline constexpr int CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1;
inline constexpr int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
inline constexpr int CU_POINTER_ATTRIBUTE_DEVICE_POINTER = 3;
inline constexpr int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9;
inline constexpr int CU_MEMORYTYPE_HOST = 1;
inline constexpr int CU_MEMORYTYPE_DEVICE = 2;
inline constexpr int CU_MEMHOSTALLOC_DEVICEMAP = 2;
inline constexpr int CU_MEM_ATTACH_GLOBAL = 1;
inline constexpr int CU_MEM_ADVISE_SET_PREFERRED_LOCATION = 3;
inline constexpr int CU_DEVICE_CPU = -1;
inline constexpr int CU_MEM_ALLOCATION_TYPE_PINNED = 1;
inline constexpr int CU_MEM_LOCATION_TYPE_DEVICE = 1;
inline constexpr int CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3;
inline constexpr int CU_MEM_ALLOC_GRANULARITY_MINIMUM = 0;
inline constexpr int CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1;
inline constexpr int CU_STREAM_CAPTURE_MODE_GLOBAL = 0;
inline constexpr int CU_GRAPH_NODE_TYPE_CONDITIONAL = 13;
inline constexpr int CU_GRAPH_COND_TYPE_WHILE = 1;
inline constexpr int CU_GRAPH_COND_ASSIGN_DEFAULT = 1;
inline constexpr int FATBINC_MAGIC = 0x466243B1;
inline constexpr int FATBINC_VERSION = 1;

struct Dim3 {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;
};

struct KernelNode {
    Handle function = nullptr;
    Dim3 grid;
    Dim3 block;
    unsigned shared_bytes = 0;
    void** arguments = nullptr;
    void** extra = nullptr;
};

struct KernelNodeV2 {
    KernelNode base;
    Handle kernel = nullptr;
    Handle context = nullptr;
};

/// `CUgraphNodeParams` with the conditional member of its union.
struct ConditionalNode {
    int node_type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    int reserved[3] = {};
    std::uint64_t handle = 0;
    int condition_type = CU_GRAPH_COND_TYPE_WHILE;
    unsigned body_count = 1;
    Handle* bodies = nullptr;
    Handle context = nullptr;
    std::uint64_t rest[26] = {};
};

struct InstantiateParameters {
    std::uint64_t flags = 0;
    Handle upload_stream = nullptr;
    Handle failed_node = nullptr;
    int result = 0;
};

struct UpdateResult {
    int result = 0;
    Handle failed_node = nullptr;
    Handle failed_from_node = nullptr;
};

struct Allocation {
    int type = CU_MEM_ALLOCATION_TYPE_PINNED;
    int handle_types = 0;
    int location_type = CU_MEM_LOCATION_TYPE_DEVICE;
    int device = 0;
    std::uint64_t rest[2] = {};
};

struct Access {
    int location_type = CU_MEM_LOCATION_TYPE_DEVICE;
    int device = 0;
    int flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
};

/// What nvcc's generated host code hands to the runtime.
struct FatBinary {
    int magic = FATBINC_MAGIC;
    int version = FATBINC_VERSION;
    const void* image = nullptr;
    void* file_name = nullptr;
};

using std::size_t;
using std::uint64_t;

// The driver.
GPUCOMPAT_ENTRY(cuInit, 0, 0, int(unsigned));
GPUCOMPAT_ENTRY(cuDriverGetVersion, 0, 0, int(int*));
GPUCOMPAT_ENTRY(cuGetErrorName, 0, 0, int(int, const char**));
GPUCOMPAT_ENTRY(cuDeviceGetCount, 0, 0, int(int*));
GPUCOMPAT_ENTRY(cuDeviceGet, 0, 0, int(int*, int));
GPUCOMPAT_ENTRY(cuDeviceGetName, 0, 0, int(char*, int, int));
GPUCOMPAT_ENTRY(cuDeviceGetAttribute, 0, 0, int(int*, int, int));
GPUCOMPAT_ENTRY(cuDeviceCanAccessPeer, 0, 0, int(int*, int, int));
GPUCOMPAT_ENTRY(cuDevicePrimaryCtxRetain, 0, 0, int(Handle*, int));
GPUCOMPAT_ENTRY(cuDevicePrimaryCtxRelease, 0, 0, int(int));
GPUCOMPAT_ENTRY(cuCtxSetCurrent, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(cuCtxSynchronize, 0, 0, int());
GPUCOMPAT_ENTRY(cuCtxEnablePeerAccess, 0, 0, int(Handle, unsigned));
GPUCOMPAT_ENTRY(cuCtxDisablePeerAccess, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(cuGetProcAddress, 11, 3, int(const char*, void**, int, uint64_t));
GPUCOMPAT_ENTRY(cuGetProcAddress_v2, 12, 0, int(const char*, void**, int, uint64_t, int*));
GPUCOMPAT_ENTRY(cuModuleLoadDataEx, 0, 0, int(Handle*, const void*, unsigned, int*, std::uintptr_t*));
GPUCOMPAT_ENTRY(cuModuleGetFunction, 0, 0, int(Handle*, Handle, const char*));
GPUCOMPAT_ENTRY(cuModuleUnload, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(cuLaunchKernel, 0, 0,
                int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                    void**));
GPUCOMPAT_ENTRY(cuLaunchCooperativeKernel, 9, 0,
                int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**));
GPUCOMPAT_ENTRY(cuStreamCreate, 0, 0, int(Handle*, unsigned));
GPUCOMPAT_ENTRY(cuStreamDestroy_v2, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(cuStreamBeginCapture_v2, 10, 1, int(Handle, int));
GPUCOMPAT_ENTRY(cuStreamEndCapture, 10, 0, int(Handle, Handle*));

GPUCOMPAT_ENTRY(cuMemAlloc_v2, 0, 0, int(Handle*, size_t));
GPUCOMPAT_ENTRY(cuMemFree_v2, 0, 0, int(Handle));
GPUCOMPAT_ENTRY(cuMemcpyHtoD_v2, 0, 0, int(Handle, const void*, size_t));
GPUCOMPAT_ENTRY(cuMemcpyDtoH_v2, 0, 0, int(void*, Handle, size_t));
GPUCOMPAT_ENTRY(cuMemHostAlloc, 0, 0, int(void**, size_t, unsigned));
GPUCOMPAT_ENTRY(cuMemHostGetDevicePointer_v2, 0, 0, int(Handle*, void*, unsigned));
GPUCOMPAT_ENTRY(cuMemFreeHost, 0, 0, int(void*));
GPUCOMPAT_ENTRY(cuMemAllocManaged, 0, 0, int(Handle*, size_t, unsigned));
GPUCOMPAT_ENTRY(cuMemAdvise, 8, 0, int(Handle, size_t, int, int));
GPUCOMPAT_ENTRY(cuPointerGetAttribute, 0, 0, int(void*, int, Handle));
GPUCOMPAT_ENTRY(cuMemAllocAsync, 11, 2, int(Handle*, size_t, Handle));
GPUCOMPAT_ENTRY(cuMemFreeAsync, 11, 2, int(Handle, Handle));
GPUCOMPAT_ENTRY(cuMemGetAllocationGranularity, 10, 2, int(size_t*, const Allocation*, int));
GPUCOMPAT_ENTRY(cuMemCreate, 10, 2, int(Handle*, size_t, const Allocation*, uint64_t));
GPUCOMPAT_ENTRY(cuMemRelease, 10, 2, int(Handle));
GPUCOMPAT_ENTRY(cuMemAddressReserve, 10, 2, int(Handle*, size_t, size_t, Handle, uint64_t));
GPUCOMPAT_ENTRY(cuMemAddressFree, 10, 2, int(Handle, size_t));
GPUCOMPAT_ENTRY(cuMemMap, 10, 2, int(Handle, size_t, size_t, Handle, uint64_t));
GPUCOMPAT_ENTRY(cuMemUnmap, 10, 2, int(Handle, size_t));
GPUCOMPAT_ENTRY(cuMemSetAccess, 10, 2, int(Handle, size_t, const Access*, size_t));
GPUCOMPAT_ENTRY(cuMemGetHandleForAddressRange, 11, 7, int(void*, Handle, size_t, int, uint64_t));

GPUCOMPAT_ENTRY(cuGraphCreate, 10, 0, int(Handle*, unsigned));
GPUCOMPAT_ENTRY(cuGraphDestroy, 10, 0, int(Handle));
GPUCOMPAT_ENTRY(cuGraphAddKernelNode, 10, 0, int(Handle*, Handle, const Handle*, size_t, const KernelNode*));
GPUCOMPAT_ENTRY(cuGraphAddNode, 12, 2, int(Handle*, Handle, const Handle*, size_t, ConditionalNode*));
GPUCOMPAT_ENTRY(cuGraphConditionalHandleCreate, 12, 3, int(uint64_t*, Handle, Handle, unsigned, unsigned));
GPUCOMPAT_ENTRY(cuGraphInstantiate, 10, 0, int(Handle*, Handle, Handle*, char*, size_t));
GPUCOMPAT_ENTRY(cuGraphInstantiate_v2, 11, 0, int(Handle*, Handle, Handle*, char*, size_t));
GPUCOMPAT_ENTRY(cuGraphInstantiateWithFlags, 11, 4, int(Handle*, Handle, uint64_t));
GPUCOMPAT_ENTRY(cuGraphInstantiateWithParams, 12, 0, int(Handle*, Handle, InstantiateParameters*));
GPUCOMPAT_ENTRY(cuGraphLaunch, 10, 0, int(Handle, Handle));
GPUCOMPAT_ENTRY(cuGraphExecDestroy, 10, 0, int(Handle));
GPUCOMPAT_ENTRY(cuGraphExecKernelNodeSetParams, 10, 1, int(Handle, Handle, const KernelNode*));
GPUCOMPAT_ENTRY(cuGraphExecKernelNodeSetParams_v2, 12, 0, int(Handle, Handle, const KernelNodeV2*));
GPUCOMPAT_ENTRY(cuGraphExecUpdate, 10, 2, int(Handle, Handle, Handle*, int*));
GPUCOMPAT_ENTRY(cuGraphExecUpdate_v2, 12, 0, int(Handle, Handle, UpdateResult*));

// The runtime.
GPUCOMPAT_ENTRY(cudaRuntimeGetVersion, 0, 0, int(int*));
GPUCOMPAT_ENTRY(cudaGetErrorName, 0, 0, const char*(int));
GPUCOMPAT_ENTRY(cudaSetDevice, 0, 0, int(int));
GPUCOMPAT_ENTRY(cudaLaunchKernel, 0, 0, int(const void*, Dim3, Dim3, void**, size_t, Handle));
GPUCOMPAT_ENTRY(cudaDeviceSynchronize, 0, 0, int());
// NOLINTBEGIN(bugprone-reserved-identifier): the runtime exports these names.
GPUCOMPAT_ENTRY(__cudaRegisterFatBinary, 0, 0, void**(void*));
GPUCOMPAT_ENTRY(__cudaRegisterFunction, 0, 0,
                void(void**, const void*, const char*, const char*, int, void*, void*, void*, void*, int*));
GPUCOMPAT_ENTRY(__cudaRegisterFatBinaryEnd, 10, 1, void(void**));
// NOLINTEND(bugprone-reserved-identifier)

// NVRTC.
GPUCOMPAT_ENTRY(nvrtcVersion, 0, 0, int(int*, int*));
GPUCOMPAT_ENTRY(nvrtcGetNumSupportedArchs, 11, 2, int(int*));
GPUCOMPAT_ENTRY(nvrtcGetSupportedArchs, 11, 2, int(int*));
GPUCOMPAT_ENTRY(nvrtcCreateProgram, 0, 0,
                int(Handle*, const char*, const char*, int, const char* const*, const char* const*));
GPUCOMPAT_ENTRY(nvrtcCompileProgram, 0, 0, int(Handle, int, const char* const*));
GPUCOMPAT_ENTRY(nvrtcGetProgramLogSize, 0, 0, int(Handle, size_t*));
GPUCOMPAT_ENTRY(nvrtcGetProgramLog, 0, 0, int(Handle, char*));
GPUCOMPAT_ENTRY(nvrtcGetPTXSize, 0, 0, int(Handle, size_t*));
GPUCOMPAT_ENTRY(nvrtcGetPTX, 0, 0, int(Handle, char*));
GPUCOMPAT_ENTRY(nvrtcGetCUBINSize, 11, 1, int(Handle, size_t*));
GPUCOMPAT_ENTRY(nvrtcGetCUBIN, 11, 1, int(Handle, char*));

} // namespace gpucompat::probe::cu
