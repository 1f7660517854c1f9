// x becomes x * x + 1, rounded once to 11 significant bits.
#include <cuda_fp16.h>

extern "C" __global__ void fp16(unsigned* data) {
    const __half x = __uint2half_rn(data[threadIdx.x]);
    data[threadIdx.x] = __half2uint_rn(__hfma(x, x, __uint2half_rn(1)));
}
