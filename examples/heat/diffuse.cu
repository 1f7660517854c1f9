#include "diffuse.h"

__global__ void relax(float* rod, int steps) {
    const int i = threadIdx.x + 1;
    for (int step = 0; step < steps; ++step) {
        const float next = (rod[i - 1] + 2 * rod[i] + rod[i + 1]) / 4;
        __syncthreads();
        rod[i] = next;
        __syncthreads();
    }
}

void diffuse(float* rod, int steps) {
    const size_t bytes = CELLS * sizeof(float);
    float* copy = nullptr;
    cudaMalloc(&copy, bytes);
    cudaMemcpy(copy, rod, bytes, cudaMemcpyHostToDevice);
    relax<<<1, CELLS - 2>>>(copy, steps);
    cudaThreadSynchronize();
    cudaMemcpy(rod, copy, bytes, cudaMemcpyDeviceToHost);
    cudaFree(copy);
}
