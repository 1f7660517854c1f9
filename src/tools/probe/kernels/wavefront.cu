// HIP only. Each value becomes the number of lanes that voted in its wavefront.
#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

extern "C" __global__ void wavefront(unsigned* data) {
    data[threadIdx.x] = __popcll(__ballot(1));
}
