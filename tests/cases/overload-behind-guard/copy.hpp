#pragma once

#include <hip/hip_runtime_api.h>

namespace ferry {
void upload(void *to, const void *from, size_t bytes);
#if HIP_VERSION_MAJOR >= 6
void upload(void *to, const void *from, size_t bytes, hipStream_t stream);
#endif
}
