#include "queue.hpp"

void warm_up(int device)
{
    Queue small(device, 8u);
    small.drain();
}
