#include <cuda_runtime.h>

int wait_for_device(void) { return cudaThreadSynchronize(); }
int leave(void) { return cudaThreadExit(); } // gpucompat: ignore[cuda/*]
