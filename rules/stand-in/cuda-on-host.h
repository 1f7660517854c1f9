// Lets the host compiler build a CUDA source that launches no kernel.
#include <cuda_runtime.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#define __CUDACC__
