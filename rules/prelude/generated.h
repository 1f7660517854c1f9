// Included by each header that is generated from the history.
#pragma once

#if defined(__HIP__)
#define __gpucompat_space(side) __attribute__((side))
#elif defined(__CUDACC__)
#define __gpucompat_space(side) __attribute__((annotate(#side)))
#else
#define __gpucompat_space(side)
#endif

#if defined(__cplusplus) && __cplusplus >= 201703L
#define __gpucompat_nodiscard __attribute__((warn_unused_result))
#else
#define __gpucompat_nodiscard
#endif
