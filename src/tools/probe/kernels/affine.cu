// The kernel behind every probe of the host API, for CUDA and HIP. affine.ptx is the same function.
#if defined(__HIP__) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

extern "C" __global__ void affine(unsigned* data, unsigned factor) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = data[i] * factor + i;
}
