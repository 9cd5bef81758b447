// Forward substitution with a small triangle and many right-hand sides, one to a thread.
//
// Strides, which may be negative, turn every side, triangle and transposition into a lower triangle on the left.

// The triangle is worked on in two halves, each of which a thread holds in registers.
constexpr int HALF = LEAF / 2;
constexpr int THREADS = 64;

// l(i, k) is a[i * a_row + k * a_col]; entry k of right-hand side s is b[k * b_entry + s * b_side]. n <= 2 HALF.
extern "C" __global__ __launch_bounds__(THREADS) void solve_leaf(int n, int sides, int conjugate, int unit, T alpha,
        const T* a, Index a_row, Index a_col, T* b, Index b_entry, Index b_side) {
    // The blocks l11, l21 and l22, each as [k][i], with reciprocals on the diagonal and padded with the identity.
    __shared__ __align__(16) T l[3][HALF][HALF];
    // One half of each right-hand side, on its way between coalesced accesses and its thread.
    __shared__ T staged[HALF][THREADS + 1];

    const int t = threadIdx.x;
    const Index first = (Index)blockIdx.x * THREADS;
    const int count = min((Index)THREADS, sides - first);
    const bool along_entries = b_entry == 1 || b_entry == -1;
    const bool along_rows = a_row == 1 || a_row == -1;
    const auto entry_at = [&](int step) { return along_entries ? t % HALF : step; };
    const auto side_at = [&](int step) { return along_entries ? step * (THREADS / HALF) + t / HALF : t; };
    b += first * b_side;

    T fetched[HALF];
    const auto fetch = [&](int top) {
#pragma unroll
        for (int step = 0; step < HALF; step++) {
            const int k = top + entry_at(step), s = side_at(step);
            fetched[step] = k < n && s < count ? b[k * b_entry + s * b_side] : make(0);
        }
    };
    fetch(0);

#pragma unroll
    for (int block = 0; block < 3; block++) {
#pragma unroll
        for (int step = 0; step < HALF * HALF / THREADS; step++) {
            const int fast = t % HALF, slow = step * (THREADS / HALF) + t / HALF;
            const int row = along_rows ? fast : slow, col = along_rows ? slow : fast;
            const int i = row + (block > 0) * HALF, k = col + (block > 1) * HALF;
            const T value = i < n && k + unit <= i ? a[i * a_row + k * a_col] : make(i == k);
            l[block][col][row] = conjugate ? conj(value) : value;
        }
    }
    __syncthreads();
    if (t < 2 * HALF) {
        T& pivot = l[t / HALF * 2][t % HALF][t % HALF];
        pivot = quotient(make(1), pivot);
    }

#pragma unroll 1
    for (int top = 0; top < n; top += HALF) {
        T x[HALF];
#pragma unroll
        for (int i = 0; i < HALF; i++) x[i] = make(0);
#pragma unroll 2
        for (int k = 0; k < top; k++) {
            const T solved = staged[k][t];
#pragma unroll
            for (int i = 0; i < HALF; i++) x[i] = x[i] - l[1][k][i] * solved;
        }
        __syncthreads();
#pragma unroll
        for (int step = 0; step < HALF; step++) staged[entry_at(step)][side_at(step)] = fetched[step];
        __syncthreads();
        fetch(top + HALF);
#pragma unroll
        for (int i = 0; i < HALF; i++) x[i] = x[i] + scaled(alpha, staged[i][t]);

        const auto& triangle = l[top > 0 ? 2 : 0];
#pragma unroll
        for (int k = 0; k < HALF; k++) {
            x[k] = x[k] * triangle[k][k];
            staged[k][t] = x[k];
#pragma unroll
            for (int i = k + 1; i < HALF; i++) x[i] = x[i] - triangle[k][i] * x[k];
        }
        __syncthreads();
#pragma unroll 8
        for (int step = 0; step < HALF; step++) {
            const int k = entry_at(step), s = side_at(step);
            if (top + k < n && s < count) b[(top + k) * b_entry + s * b_side] = staged[k][s];
        }
    }
}
