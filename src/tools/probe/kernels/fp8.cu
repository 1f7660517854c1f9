// Each value goes through E4M3, which keeps 4 significant bits.
#include <cuda_fp8.h>

extern "C" __global__ void fp8(unsigned* data) {
    const float wide = static_cast<float>(data[threadIdx.x]);
    const __nv_fp8_storage_t narrow = __nv_cvt_float_to_fp8(wide, __NV_SATFINITE, __NV_E4M3);
    data[threadIdx.x] = __half2uint_rn(__nv_cvt_fp8_to_halfraw(narrow, __NV_E4M3));
}
