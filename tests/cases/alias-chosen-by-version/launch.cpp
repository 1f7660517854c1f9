#include <cuda_runtime_api.h>

struct PlainLaunch {
    unsigned blocks;
};

struct ClusterLaunch {
    unsigned blocks;
    unsigned cluster;
};

#if CUDART_VERSION >= 11080
using Launch = ClusterLaunch;
#else
using Launch = PlainLaunch;
#endif

unsigned clusters(const Launch &launch)
{
    return launch.blocks / launch.cluster;
}
