#include "pool.h"

size_t bytes_kept(const pool_plan *plan)
{
    return plan->keep;
}
