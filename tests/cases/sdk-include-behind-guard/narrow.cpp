#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 12000
#include <cuda_fp8.h>
#endif

size_t element_bytes()
{
#if CUDART_VERSION >= 11080
    return sizeof(__nv_fp8_e4m3);
#else
    return 2;
#endif
}
