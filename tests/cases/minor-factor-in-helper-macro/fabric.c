#include <cuda.h>

#define DRIVER_CODE(major, minor) ((major) * 1000 + (minor) * 100)

#if CUDA_VERSION < DRIVER_CODE(12, 1)
typedef struct { unsigned devices; } CUmulticastObjectProp;
#endif

size_t property_bytes(void)
{
    return sizeof(CUmulticastObjectProp);
}
