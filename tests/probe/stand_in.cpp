// Stands in for libcuda (as of CUDA 11.2) and for libamdhip64 with hiprtc, and runs the affine kernel on the CPU.
//
//   STAND_IN_DEVICES    how many there are
//   STAND_IN_HIP        HIP's major version
//   STAND_IN_WAVEFRONT  the size that HIP reports
//   STAND_IN_FAULT      CALL:hang, CALL:crash, CALL:ignore (succeed and do nothing) or CALL:CODE, by the CUDA name
#include "tools/probe/cuda_api.h"
#include "tools/probe/hip_api.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <vector>

using namespace gpucompat::probe;

namespace {

struct Launch {
    const std::string* kernel;
    unsigned* data;
    unsigned factor;
    unsigned threads;
};
using Graph = std::vector<Launch>;

enum class Memory { device, pinned };

std::map<const void*, Memory> allocations;
std::optional<Graph> capturing;
int current_device = 0;
int sticky_error = 0;

int setting(const char* name, int otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoi(value) : otherwise;
}

int hip_major() {
    return setting("STAND_IN_HIP", 6);
}

std::optional<int> fault(const std::string& call) {
    const char* value = std::getenv("STAND_IN_FAULT");
    if (value == nullptr || !std::string(value).starts_with(call + ":")) {
        return sticky_error != 0 ? std::optional(sticky_error) : std::nullopt;
    }
    const std::string kind = value + call.size() + 1;
    if (kind == "hang") {
        pause();
    } else if (kind == "crash") {
        std::raise(SIGSEGV);
    }
    const int code = kind == "ignore" ? 0 : std::stoi(kind);
    sticky_error = code == 700 ? code : 0;
    return code;
}

void execute(const Launch& launch) {
    for (unsigned i = 0; i < launch.threads; ++i) {
        launch.data[i] = *launch.kernel == "wavefront" ? 64 : launch.data[i] * launch.factor + i;
    }
}

Launch launch_of(Handle kernel, unsigned threads, void** arguments) {
    return {static_cast<std::string*>(kernel), *static_cast<unsigned**>(arguments[0]),
            *static_cast<unsigned*>(arguments[1]), threads};
}

Launch launch_of(const cu::KernelNode& node) {
    return launch_of(node.function, node.grid.x * node.block.x, node.arguments);
}

void allocate(Handle* data, size_t size, Memory kind) {
    *data = std::calloc(size, 1);
    allocations[*data] = kind;
}

template <class Properties>
void describe(Properties* properties) {
    *properties = {"Stand-in Instinct", {}, "gfx90a:sramecc+:xnack-", {}};
}

} // namespace

#define CALL(name, parameters, ...)                                                                                    \
    extern "C" int name parameters {                                                                                   \
        if (const std::optional<int> code = fault(#name)) {                                                            \
            return *code;                                                                                              \
        }                                                                                                              \
        __VA_ARGS__;                                                                                                   \
        return 0;                                                                                                      \
    }
#define BOTH(cuda, rocm, parameters, ...)                                                                              \
    CALL(cuda, parameters, __VA_ARGS__)                                                                                \
    extern "C" [[gnu::alias(#cuda)]] int rocm parameters;

extern "C" int cuGetErrorName(int code, const char** name) {
    static const std::map<int, const char*> names = {{2, "CUDA_ERROR_OUT_OF_MEMORY"},
                                                     {100, "CUDA_ERROR_NO_DEVICE"},
                                                     {209, "CUDA_ERROR_NO_BINARY_FOR_GPU"},
                                                     {218, "CUDA_ERROR_INVALID_PTX"},
                                                     {222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"},
                                                     {700, "CUDA_ERROR_ILLEGAL_ADDRESS"},
                                                     {801, "CUDA_ERROR_NOT_SUPPORTED"},
                                                     {803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"}};
    *name = names.contains(code) ? names.at(code) : nullptr;
    return *name != nullptr ? 0 : 1;
}

extern "C" const char* hipGetErrorName(int code) {
    return code == 209 ? "hipErrorNoBinaryForGpu" : "hipErrorUnknown";
}

// clang-format off
CALL(cuInit, (unsigned), if (setting("STAND_IN_DEVICES", 1) == 0) { return 100; })
CALL(cuDriverGetVersion, (int* version), *version = 11020)
CALL(cuDeviceGet, (int* device, int index), *device = index)
CALL(cuDeviceGetName, (char* name, int size, int), std::strncpy(name, "Stand-in V100", size))
CALL(cuDeviceGetAttribute, (int* value, int attribute, int),
    const std::map<int, int> known = {{19, 1}, {75, 7}, {76, 0}, {83, 1}, {89, 1}, {95, 0}, {102, 0}, {115, 1}};
    if (!known.contains(attribute)) { return 1; }
    *value = known.at(attribute))
CALL(cuDevicePrimaryCtxRetain, (Handle* context, int), *context = &current_device)
CALL(cuDevicePrimaryCtxRelease, (int))
CALL(cuCtxSetCurrent, (Handle))
CALL(cuDeviceCanAccessPeer, (int* possible, int, int), *possible = 1)
CALL(cuCtxEnablePeerAccess, (Handle, unsigned))
CALL(cuCtxDisablePeerAccess, (Handle))
CALL(cuModuleLoadDataEx, (Handle* module, const char* image, unsigned, int*, void**),
    const char* version = std::strstr(image, "\n.version ");
    if (version != nullptr && std::stod(version + 10) > 7.25) { return 222; }
    *module = &current_device)
CALL(cuPointerGetAttribute, (void* value, int attribute, Handle pointer),
    if (attribute == cu::CU_POINTER_ATTRIBUTE_DEVICE_POINTER) { *static_cast<Handle*>(value) = pointer; return 0; }
    const int type = allocations.at(pointer) == Memory::device ? cu::CU_MEMORYTYPE_DEVICE : cu::CU_MEMORYTYPE_HOST;
    *static_cast<int*>(value) = attribute == cu::CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? type : 0)
CALL(cuMemAdvise, (Handle, size_t, int, int))
CALL(cuGraphCreate, (Graph** graph, unsigned), *graph = new Graph)
CALL(cuGraphAddKernelNode, (Handle* node, Graph* graph, const Handle*, size_t, const cu::KernelNode* parameters),
    graph->push_back(launch_of(*parameters)); *node = graph)
CALL(cuGraphExecKernelNodeSetParams, (Graph* instance, Handle, const cu::KernelNode* parameters),
    instance->front() = launch_of(*parameters))
CALL(cuGraphInstantiate_v2, (Graph** instance, Graph* graph, Handle*, char*, size_t), *instance = new Graph(*graph))

BOTH(cuDeviceGetCount, hipGetDeviceCount, (int* count), *count = setting("STAND_IN_DEVICES", 1))
BOTH(cuCtxSynchronize, hipDeviceSynchronize, ())
BOTH(cuModuleGetFunction, hipModuleGetFunction, (std::string** kernel, Handle, const char* name),
    *kernel = new std::string(name))
BOTH(cuModuleUnload, hipModuleUnload, (Handle))
BOTH(cuLaunchKernel, hipModuleLaunchKernel,
    (Handle kernel, unsigned blocks, unsigned, unsigned, unsigned width, unsigned, unsigned, unsigned, Handle,
     void** arguments, void**),
    const Launch launch = launch_of(kernel, blocks * width, arguments);
    capturing ? capturing->push_back(launch) : execute(launch))
BOTH(cuStreamCreate, hipStreamCreateWithFlags, (Handle* stream, unsigned), *stream = &current_device)
BOTH(cuStreamDestroy_v2, hipStreamDestroy, (Handle))
BOTH(cuStreamBeginCapture_v2, hipStreamBeginCapture, (Handle, int), capturing.emplace())
BOTH(cuStreamEndCapture, hipStreamEndCapture, (Handle, Graph** graph),
    *graph = new Graph(capturing.value_or(Graph())); capturing.reset())
BOTH(cuMemAlloc_v2, hipMalloc, (Handle* data, size_t size), allocate(data, size, Memory::device))
BOTH(cuMemAllocManaged, hipMallocManaged, (Handle* data, size_t size, unsigned), allocate(data, size, Memory::device))
BOTH(cuMemAllocAsync, hipMallocAsync, (Handle* data, size_t size, Handle), allocate(data, size, Memory::device))
BOTH(cuMemHostAlloc, hipHostMalloc, (Handle* data, size_t size, unsigned), allocate(data, size, Memory::pinned))
BOTH(cuMemFree_v2, hipFree, (Handle data), if (allocations.erase(data) == 0) { return 1; })
BOTH(cuMemFreeAsync, hipFreeAsync, (Handle data, Handle), if (allocations.erase(data) == 0) { return 1; })
BOTH(cuMemFreeHost, hipHostFree, (Handle data), if (allocations.erase(data) == 0) { return 1; })
BOTH(cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer, (Handle* mapped, void* data, unsigned), *mapped = data)
BOTH(cuMemcpyHtoD_v2, hipMemcpyHtoD, (Handle to, const void* from, size_t size), std::memcpy(to, from, size))
BOTH(cuMemcpyDtoH_v2, hipMemcpyDtoH, (void* to, Handle from, size_t size), std::memcpy(to, from, size))
BOTH(cuGraphInstantiate, hipGraphInstantiate, (Graph** instance, Graph* graph, Handle*, char*, size_t),
    *instance = new Graph(*graph))
BOTH(cuGraphLaunch, hipGraphLaunch, (Graph* instance, Handle), for (const Launch& node : *instance) { execute(node); })
BOTH(cuGraphExecUpdate, hipGraphExecUpdate, (Graph* instance, Graph* graph, Handle*, int*), *instance = *graph)
BOTH(cuGraphDestroy, hipGraphDestroy, (Graph* graph), delete graph)
BOTH(cuGraphExecDestroy, hipGraphExecDestroy, (Graph* instance), delete instance)

CALL(hipRuntimeGetVersion, (int* version), *version = hip_major() * 10000000 + 400000)
CALL(hipGetDevicePropertiesR0600, (hip::Properties6* properties, int), describe(properties))
CALL(hipSetDevice, (int device), current_device = device)
CALL(hipDeviceGetAttribute, (int* value, int attribute, int),
    *value = attribute == hip::hipDeviceAttributeWarpSize ? setting("STAND_IN_WAVEFRONT", 64) : 1)
CALL(hipModuleLoadData, (Handle* module, const char* image),
    if (std::strstr(image, "=gfx90a") == nullptr) { return 209; }
    *module = &current_device)
CALL(hipPointerGetAttributes, (hip::PointerAttributes* attributes, Handle pointer),
    const int host_type = hip_major() >= 6 ? 1 : 0;
    if (!allocations.contains(pointer)) { return hip_major() >= 6 ? 0 : 1; }
    *attributes = {allocations.at(pointer) == Memory::device ? host_type + 1 : host_type, current_device, pointer})

// The "code object" is the flag that names its target.
CALL(hiprtcCreateProgram, (std::string** code, const char*, const char*, int, void*, void*), *code = new std::string)
CALL(hiprtcCompileProgram, (std::string* code, int, const char** flags), *code = flags[0])
CALL(hiprtcGetCodeSize, (std::string* code, size_t* size), *size = code->size())
CALL(hiprtcGetCode, (std::string* code, char* bytes), code->copy(bytes, code->size()))
// clang-format on
