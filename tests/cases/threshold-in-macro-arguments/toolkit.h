#pragma once

#include <cuda_runtime_api.h>

#define TOOLKIT_FROM(major, minor) (CUDART_VERSION >= (major) * 1000 + (minor) * 10)
