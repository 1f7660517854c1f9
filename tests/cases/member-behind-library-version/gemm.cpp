#include <cublas_v2.h>

struct GemmPlan {
    cublasHandle_t handle;
#if CUBLAS_VER_MAJOR >= 12
    bool wide_indices;
#endif
};

void reset(GemmPlan &plan)
{
    plan.handle = nullptr;
    plan.wide_indices = false;
}
