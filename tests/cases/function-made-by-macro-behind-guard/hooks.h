#pragma once

#include <cuda.h>

#define DECLARE_HOOK(name) void install_##name##_hook(void)

DECLARE_HOOK(launch);
#if CUDA_VERSION > 12010
DECLARE_HOOK(coredump);
#endif
