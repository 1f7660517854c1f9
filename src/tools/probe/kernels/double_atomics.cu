// Each value becomes the sum of all, carried in bits that a float would drop.
__device__ double total = 1.0;

extern "C" __global__ void double_atomics(unsigned* data) {
    const double scale = 1099511627776.0; // 2^40
    atomicAdd(&total, data[threadIdx.x] / scale);
    __syncthreads();
    data[threadIdx.x] = static_cast<unsigned>((atomicAdd(&total, 0.0) - 1.0) * scale);
}
