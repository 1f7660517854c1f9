#include "toolkit.h"

int owner_of(cudaStream_t stream)
{
    int device = -1;
#if TOOLKIT_FROM(12, 4)
    cudaStreamGetDevice(stream, &device);
#else
    (void)stream;
    cudaGetDevice(&device);
#endif
    return device;
}
