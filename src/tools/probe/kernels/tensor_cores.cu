// The values, as a 16 x 16 matrix by rows, become that matrix squared.
#include <mma.h>

extern "C" __global__ void tensor_cores(unsigned* data) {
    namespace wmma = nvcuda::wmma;
    __shared__ __align__(32) __half matrix[256];
    __shared__ __align__(32) float square[256];
    matrix[threadIdx.x] = __uint2half_rn(data[threadIdx.x]);
    __syncthreads();
    if (threadIdx.x < 32) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> right;
        wmma::fragment<wmma::accumulator, 16, 16, 16, float> product;
        wmma::load_matrix_sync(left, matrix, 16);
        wmma::load_matrix_sync(right, matrix, 16);
        wmma::fill_fragment(product, 0.0F);
        wmma::mma_sync(product, left, right, product);
        wmma::store_matrix_sync(square, product, 16, wmma::mem_row_major);
    }
    __syncthreads();
    data[threadIdx.x] = static_cast<unsigned>(square[threadIdx.x]);
}
