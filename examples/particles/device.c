/* Opens the first GPU. */
#include <cuda.h>
#include <stddef.h>

CUcontext open_device(void) {
    CUdevice device;
    CUcontext context = NULL;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS) {
        return NULL;
    }
    return cuCtxCreate(&context, CU_CTX_SCHED_YIELD, device) == CUDA_SUCCESS ? context : NULL;
}
