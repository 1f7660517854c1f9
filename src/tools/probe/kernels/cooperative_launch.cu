// Reverses the values in place across blocks, which is right only if the whole grid meets at the barrier.
#include <cooperative_groups.h>

extern "C" __global__ void cooperative_launch(unsigned* data) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    // The first block comes late, so that a barrier which does not hold shows.
    const long long start = clock64();
    while (blockIdx.x == 0 && clock64() - start < 100000) {
    }
    const unsigned opposite = static_cast<volatile unsigned*>(data)[255 - i];
    cooperative_groups::this_grid().sync();
    data[i] = opposite;
}
