#include <cuda.h>

struct LibraryCache;

#if defined(CUDA_VERSION) && CUDA_VERSION >= 12000
struct LibraryCache {
    CUlibrary library;
};
#endif

void *make_cache()
{
    return new LibraryCache();
}
