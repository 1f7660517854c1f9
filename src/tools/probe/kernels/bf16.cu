// x becomes x * x + 1, rounded once to 8 significant bits.
#include <cuda_bf16.h>

extern "C" __global__ void bf16(unsigned* data) {
    const __nv_bfloat16 x = __uint2bfloat16_rn(data[threadIdx.x]);
    data[threadIdx.x] = __bfloat162uint_rn(__hfma(x, x, __uint2bfloat16_rn(1)));
}
