#include <cuda_runtime_api.h>

#define RUNTIME_MAJOR (CUDART_VERSION / 1000)
#define RUNTIME_MINOR (CUDART_VERSION % 1000 / 10)

#if RUNTIME_MAJOR >= 12
#if RUNTIME_MINOR >= 8
#define HAS_STREAM_DEVICE
#endif
#endif

#ifndef HAS_STREAM_DEVICE
static int cudaStreamGetDevice(cudaStream_t stream, int *device)
{
    (void)stream;
    return cudaGetDevice(device);
}
#endif

int is_local(cudaStream_t stream, int device)
{
    int owner = -1;
    return cudaStreamGetDevice(stream, &owner) == 0 && owner == device;
}
