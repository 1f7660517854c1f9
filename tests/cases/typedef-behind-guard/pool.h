#ifndef POOL_H
#define POOL_H

#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 11030
typedef struct {
    cudaMemPool_t pool;
    size_t keep;
} pool_plan;
#endif

#endif
