#include "route.hpp"

const char *name_of(Route route)
{
    switch (route) {
#if CUDA_VERSION >= 12000
    case Route::multicast:
        return "multicast";
#endif
    case Route::peer:
        return "peer";
    default:
        return "host";
    }
}
