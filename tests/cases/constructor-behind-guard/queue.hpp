#pragma once

#include <cuda.h>

#define QUEUE_PARTITIONS (CUDA_VERSION >= 12040)

class Queue {
public:
    explicit Queue(int device);
#if QUEUE_PARTITIONS
    Queue(int device, unsigned multiprocessors);
#endif
    void drain();
};
