#include <cuda_runtime_api.h>

cudaError_t bring_close(const void *data, size_t bytes, int device)
{
#if CUDA_VERSION >= 13000
    struct cudaMemLocation where = {cudaMemLocationTypeDevice, device};
    return cudaMemPrefetchAsync(data, bytes, where, 0, 0);
#else
    return cudaMemPrefetchAsync(data, bytes, device, 0);
#endif
}
