#include <cuda_runtime_api.h>

unsigned long long identity_of(cudaStream_t stream)
{
    unsigned long long id = 0;
#if CUDART_VERSION < 12000
    cudaStreamGetId(stream, &id);
#else
    id = (unsigned long long)stream;
#endif
    return id;
}
