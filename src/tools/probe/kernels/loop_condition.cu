// Keeps a graph's WHILE node going until its body has run `rounds` times.
#ifdef __CUDACC_RTC__
// NVRTC does not declare it. The driver supplies the definition when it loads the module.
extern "C" __device__ __cudart_builtin__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);
#endif

__device__ unsigned finished = 0;

extern "C" __global__ void loop_condition(unsigned long long loop, unsigned rounds) {
    cudaGraphSetConditional(loop, ++finished < rounds);
}
