#include <cuda_runtime_api.h>

int refresh(cudaGraphExec_t exec, cudaGraph_t graph)
{
#if CUDART_VERSION >= 12000
    cudaGraphExecUpdateResultInfo info;
    cudaGraphExecUpdate(exec, graph, &info);
#else
    cudaGraphNode_t culprit;
    enum cudaGraphExecUpdateResult verdict;
    cudaGraphExecUpdate(exec, graph, &culprit, &verdict);
#endif
    return verdict == cudaGraphExecUpdateSuccess;
}
