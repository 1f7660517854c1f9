#include <cuda_runtime_api.h>

#define OLDEST_RUNTIME 12020

static_assert(CUDART_VERSION >= OLDEST_RUNTIME, "the runtime is too old");

int device_count()
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}
