// Reverses the values: each of two blocks reads the other's shared memory.
#include <cooperative_groups.h>

extern "C" __global__ void __cluster_dims__(2, 1, 1) clusters(unsigned* data) {
    __shared__ unsigned staged[128];
    const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = data[i];
    cluster.sync();
    data[i] = cluster.map_shared_rank(&staged[0], 1 - cluster.block_rank())[127 - threadIdx.x];
    // A block's shared memory must outlive the other's reads.
    cluster.sync();
}
