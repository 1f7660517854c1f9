#include "features.h"

struct shape {
    int threads;
#ifdef TIDE_FIXED_WAVES
    int waves;
#endif
};

const struct shape default_shape = {
    .threads = 256,
    .waves = 4,
};
