#pragma once

#include <hip/hip_runtime_api.h>

#define TIDE_FIXED_WAVES 1
#if HIP_VERSION >= 70000000
#undef TIDE_FIXED_WAVES
#endif
