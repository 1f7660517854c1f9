#pragma once

#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 12000
#include "tune/lazy.hpp"
#endif

namespace tune {
inline int streams = 1;
}
