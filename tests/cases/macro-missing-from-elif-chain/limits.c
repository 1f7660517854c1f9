#include <cuda.h>

#define TOOLKIT_MAJOR (CUDA_VERSION / 1000)

#if TOOLKIT_MAJOR == 11
#define PARAMETER_BYTES 4096
#elif TOOLKIT_MAJOR == 12
#define PARAMETER_BYTES 32764
#endif

int fits_in_parameters(size_t bytes)
{
    return bytes <= PARAMETER_BYTES;
}
