// Records one step of a simulation as a graph.
#include <cuda_runtime.h>

__global__ void advance(float* positions, const float* speeds, float seconds) {
    positions[threadIdx.x] += speeds[threadIdx.x] * seconds;
}

cudaGraphExec_t record_step(float* positions, const float* speeds, cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t step = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    advance<<<1, 256, 0, stream>>>(positions, speeds, 0.01f);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&step, graph, 0);
    return step;
}
