#include <cuda_runtime_api.h>

#define MAJOR (CUDART_VERSION / 1000)
#define MINOR (CUDART_VERSION % 1000 / 10)

int probe(cudaStream_t stream)
{
    int found = 0;
#if MAJOR > 12 || (MAJOR >= 12 && MINOR >= 8)
    cudaStreamGetDevice(stream, &found);
#endif
#if CUDART_VERSION >= 12040
    unsigned long long id = 0;
    found += cudaStreamGetId(stream, &id) == cudaSuccess;
#endif
#if defined(CUDA_VERSION) && CUDA_VERSION >= 12000
    found += 2;
#endif
#if HIP_VERSION >= 60000000 || __CUDACC_VER_MAJOR__ >= 12
    found += 4;
#endif
#if MAJOR >= 13
    found += 8;
#elif MAJOR >= 12 && MINOR >= 3
    found += 16;
#endif
    (void)stream;
    return found;
}
