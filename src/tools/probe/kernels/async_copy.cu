// Reverses the values through an asynchronous copy to shared memory.
#include <cuda_pipeline_primitives.h>

extern "C" __global__ void async_copy(unsigned* data) {
    __shared__ unsigned staged[256];
    __pipeline_memcpy_async(&staged[threadIdx.x], &data[threadIdx.x], sizeof(unsigned));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    data[threadIdx.x] = staged[255 - threadIdx.x];
}
