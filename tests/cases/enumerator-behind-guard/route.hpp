#pragma once

#include <cuda.h>

enum class Route {
    host,
    peer,
#if CUDA_VERSION >= 12010
    multicast,
#endif
};
