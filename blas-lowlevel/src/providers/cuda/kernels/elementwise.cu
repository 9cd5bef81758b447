// Element-wise kernels. A block of 32 by 8 threads works on squares of 32, so that a transposed read is coalesced too.

constexpr int SQUARE = 32;
constexpr int STEP = 8;

#define FOR_EACH_SQUARE(left, n) for (Index left = blockIdx.y * SQUARE; left < n; left += (Index)gridDim.y * SQUARE)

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

// Calls visit(i, j) for this thread's elements of a part.
template <typename Visit> __device__ void for_elements(int part, int m, int n, Visit visit) {
    const Index i = (Index)blockIdx.x * SQUARE + threadIdx.x;
    FOR_EACH_SQUARE(left, n) {
#pragma unroll
        for (int c = 0; c < SQUARE; c += STEP) {
            const Index j = left + c + threadIdx.y;
            if (i < m && j < n && in_part(part, i, j)) visit(i, j);
        }
    }
}

extern "C" __global__ void set(int part, int m, int n, T off_diagonal, T diagonal, T* a, int lda) {
    for_elements(part, m, n, [&](Index i, Index j) { a[i + j * lda] = i == j ? diagonal : off_diagonal; });
}

// `a` holds floats or doubles, `parts` of them to an element.
extern "C" __global__ void convert(int part, int m, int n, int is_double, int parts, const void* a, int lda, T* b, int ldb) {
    const auto convert_from = [&](const auto* __restrict__ from) {
        // All of a thread's loads start before its first store.
        T held[SQUARE / STEP];
        const Index i = (Index)blockIdx.x * SQUARE + threadIdx.x;
        FOR_EACH_SQUARE(left, n) {
#pragma unroll
            for (int e = 0; e < 2 * SQUARE / STEP; e++) {
                const Index c = e % (SQUARE / STEP), j = left + c * STEP + threadIdx.y, k = (i + j * lda) * parts;
                if (i >= m || j >= n || !in_part(part, i, j)) continue;
                if (e == c) held[c] = make(from[k], IS_COMPLEX && parts == 2 ? from[k + 1] : 0);
                else b[i + j * ldb] = held[c];
            }
        }
    };
    is_double ? convert_from((const double*)a) : convert_from((const float*)a);
}

// A stride of zero in `a` repeats a vector.
extern "C" __global__ void pointwise(int divides, int m, int n, const T* a, int a_row, int a_col, T* b, int ldb) {
    for_elements(FULL, m, n, [&](Index i, Index j) {
        const T by = a[i * a_row + j * a_col];
        b[i + j * ldb] = divides ? quotient(b[i + j * ldb], by) : b[i + j * ldb] * by;
    });
}

extern "C" __global__ void conjugate(int m, int n, T* a, int lda) {
    for_elements(FULL, m, n, [&](Index i, Index j) { a[i + j * lda] = conj(a[i + j * lda]); });
}

// Indices travel as an argument, which needs no copy and no wait.
struct Indices {
    int of[896];
};

extern "C" __global__ void gather(int m, int n, const __grid_constant__ Indices indices, const T* a, int lda, T* b, int ldb) {
    for_elements(FULL, m, n, [&](Index i, Index j) { b[i + j * ldb] = a[i + (Index)indices.of[j] * lda]; });
}

extern "C" __global__ void flag_not_finite(int part, int m, int n, const T* a, int lda, int* flag) {
    bool all_finite = true;
    for_elements(part, m, n, [&](Index i, Index j) { all_finite &= is_finite(a[i + j * lda]); });
    if (!all_finite) atomicOr(flag, 1);
}

// Turns cuSOLVER's 64-bit pivots into ours, in range whatever the matrix held.
extern "C" __global__ void narrow_pivots(int steps, int first, int rows, const Index* wide, int* pivots) {
    const Index step = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    if (step < steps) pivots[step] = first + min(max(wide[step], (Index)1), (Index)rows - first);
}

// Each block leaves a zero in `summary` if its share of the statuses has only zeros.
extern "C" __global__ void summarize_statuses(Index count, const int* statuses, int* summary) {
    int bits = 0;
#pragma unroll 4
    for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) bits |= statuses[i];
    bits = __syncthreads_or(bits);
    if (threadIdx.x == 0) summary[blockIdx.x] = bits;
}

// flag_not_finite by one block, for which the flag need not be cleared.
extern "C" __global__ void flag_in_one_block(int part, int m, int n, const T* a, int lda, int* flag) {
    bool all_finite = true;
#pragma unroll 4
    for (int place = threadIdx.x; place < m * n; place += blockDim.x) {
        const int i = place % m, j = place / m;
        all_finite &= !in_part(part, i, j) || is_finite(a[i + j * (Index)lda]);
    }
    all_finite = __syncthreads_and(all_finite);
    if (threadIdx.x == 0) *flag = !all_finite;
}
