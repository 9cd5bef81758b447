// Element-wise kernels. A block of 32 by 8 threads works on squares of 32, so that a transposed read is coalesced too.

constexpr int SQUARE = 32;
constexpr int STEP = 8;

#define FOR_EACH_SQUARE(left, n) for (Index left = blockIdx.y * SQUARE; left < n; left += (Index)gridDim.y * SQUARE)

extern "C" __global__ void set(int part, int m, int n, T off_diagonal, T diagonal, T* a, int lda) {
    const Index i = (Index)blockIdx.x * SQUARE + threadIdx.x;
    FOR_EACH_SQUARE(left, n) {
        for (int c = 0; c < SQUARE; c += STEP) {
            const Index j = left + c + threadIdx.y;
            if (i < m && j < n && in_part(part, i, j)) a[i + j * lda] = i == j ? diagonal : off_diagonal;
        }
    }
}

// b = alpha op(a) + beta b on a part of b.
extern "C" __global__ void add(int part, int op, int m, int n, T alpha, const T* a, int lda, T beta, T* b, int ldb) {
    __shared__ T square[SQUARE][SQUARE + 1];
    const Index top = (Index)blockIdx.x * SQUARE;
    const auto wanted = [&](Index i, Index j) { return i < m && j < n && in_part(part, i, j); };
    FOR_EACH_SQUARE(left, n) {
        if (!in_part(part, top, left)) continue;
        T from[SQUARE / STEP];
#pragma unroll
        for (int c = 0; c < SQUARE / STEP; c++) {
            const int x = threadIdx.x, y = c * STEP + threadIdx.y;
            if (op == NO_TRANS) {
                if (wanted(top + x, left + y)) from[c] = a[top + x + (left + y) * lda];
            } else if (wanted(top + y, left + x)) {
                square[x][y] = a[left + x + (top + y) * lda];
            }
        }
        __syncthreads();
#pragma unroll
        for (int c = 0; c < SQUARE / STEP; c++) {
            const int x = threadIdx.x, y = c * STEP + threadIdx.y;
            if (!wanted(top + x, left + y)) continue;
            if (op != NO_TRANS) from[c] = op == TRANS ? square[y][x] : conj(square[y][x]);
            T& to = b[top + x + (left + y) * ldb];
            to = is_zero(beta) ? scaled(alpha, from[c]) : scaled(alpha, from[c]) + scaled(beta, to);
        }
        __syncthreads();
    }
}

// Lowers a LAPACK `info` to the first pivot that is not finite. One block.
extern "C" __global__ void check_pivots(int n, const T* a, int lda, unsigned* info) {
    __shared__ unsigned first;
    // Zero, which means success, wraps to the largest value.
    if (threadIdx.x == 0) first = *info - 1;
    __syncthreads();
    for (Index i = threadIdx.x; i < n; i += blockDim.x) {
        if (!is_finite(a[i + i * lda])) atomicMin(&first, (unsigned)i);
    }
    __syncthreads();
    if (threadIdx.x == 0) *info = first + 1;
}
