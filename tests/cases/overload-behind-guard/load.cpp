#include "copy.hpp"

void load_weights(void *to, const void *from, size_t bytes, hipStream_t stream)
{
    ferry::upload(to, from, 64);
    ferry::upload(to, from, bytes, stream);
}
