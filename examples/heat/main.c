/* Heat spreads along a rod whose left end is kept hot. */
#include "diffuse.h"

#include <stdio.h>

#ifdef USE_CUDA
#include <cuda.h>

static int open_device(void) {
    CUdevice device;
    CUcontext context;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS) {
        return 0;
    }
    CUresult status = cuCtxCreate(&context, 0, device);
    return status == CUDA_SUCCESS;
}
#else
static int open_device(void) {
    return 1;
}

void diffuse(float* rod, int steps) {
    for (int step = 0; step < steps; ++step) {
        float left = rod[0];
        for (int i = 1; i < CELLS - 1; ++i) {
            const float here = rod[i];
            rod[i] = (left + 2 * here + rod[i + 1]) / 4;
            left = here;
        }
    }
}
#endif

int main(void) {
    float rod[CELLS] = {100};
    if (!open_device()) {
        fputs("no GPU was found\n", stderr);
        return 1;
    }
    diffuse(rod, 1000);
    printf("%.1f degrees at cell 10\n", rod[10]);
    return 0;
}
