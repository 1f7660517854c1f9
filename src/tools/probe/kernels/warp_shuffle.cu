// Each value becomes the sum over its warp.
extern "C" __global__ void warp_shuffle(unsigned* data) {
    unsigned sum = data[threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2) {
        sum += __shfl_xor_sync(0xffffffffU, sum, distance);
    }
    data[threadIdx.x] = sum;
}
