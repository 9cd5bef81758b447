// Cholesky factorizations and solves of items that fit in a warp. N lanes take an item, a row to each.

constexpr int THREADS = 128;

template <int N> __device__ void factor(int n, int count, Operand all, int* statuses) {
    // Two, since a lane may be a step ahead.
    __shared__ __align__(16) T columns[2][THREADS];
    const int i = threadIdx.x % N;
    const Index item = ((Index)blockIdx.x * THREADS + threadIdx.x) / N;
    const bool is_there = item < count && i < n;
    const Operand a = all.from(item, i);
    T row[N];
#pragma unroll
    for (int k = 0; k < N; k++) row[k] = is_there && k <= i ? a(0, k) : make(i == k);
    Real own_square = 1;
#pragma unroll
    for (int k = 0; k < N; k++) {
        if (k >= n) break;
        if (i == k) own_square = re(row[k]);
        row[k] = columns[k % 2][threadIdx.x] = row[k] * rsqrt(__shfl_sync(ALL_LANES, re(row[k]), k, N));
        __syncwarp();
#pragma unroll
        for (int j = k + 1; j < N; j++) row[j] = plus_product(row[j], -row[k], conj(columns[k % 2][threadIdx.x / N * N + j]));
    }
    const T root = make(sqrt(own_square));
#pragma unroll
    for (int k = 0; k < N; k++) {
        if (is_there && k <= i) a(0, k) = k == i ? root : row[k];
    }
    const unsigned unfit = lanes_with<N>(!is_fit_pivot(own_square));
    if (is_there && i == 0) statuses[item] = __ffs(unfit);
}

// Substitution among N lanes, each with a row of the triangle.
template <int N, bool IS_LOWER> __device__ T substitute(const T (&row)[N], T reciprocal, T value, int n) {
    const int i = threadIdx.x % N;
#pragma unroll
    for (int step = 0; step < N - 1; step++) {
        const int k = IS_LOWER ? step : N - 1 - step;
        const T known = from_lane(value * reciprocal, k, N);
        if (IS_LOWER ? k < i : k > i && k < n) value = plus_product(value, -row[k], known);
    }
    return value * reciprocal;
}

// X·Lᵀ = alpha·B, so each right-hand side is a row of X. A triangle with more rows than lanes takes several rounds.
template <int N> __device__ void solve(int sides, int n, int count, bool conjugate, bool unit, T alpha, Operand all_l, Operand all_x) {
    const Index item = ((Index)blockIdx.x * THREADS + threadIdx.x) / N;
    for (int top = 0; top < (N == 32 ? n : 1); top += N) {
        const int i = top + threadIdx.x % N;
        const bool is_there = item < count && i < n;
        const Operand l = all_l.from(item, i), x = all_x.from(item);
        const auto entry = [&](int k) { return conjugate ? conj(l(0, k)) : l(0, k); };
        const auto given = [&](unsigned side) { return is_there && side < sides ? x(side, i) : make(0); };
        T row[N], next = given(blockIdx.y);
#pragma unroll
        for (int k = 0; k < N; k++) row[k] = is_there && top + k < i ? entry(top + k) : make(0);
        const T reciprocal = quotient(make(1), is_there && !unit ? entry(i) : make(1));
        for (unsigned side = blockIdx.y; side < sides; side += gridDim.y) {
            T value = scaled(alpha, next);
            next = given(side + gridDim.y);
#pragma unroll 8
            for (int k = 0; is_there && k < top; k++) value = plus_product(value, -entry(k), x(side, k));
            value = substitute<N, true>(row, reciprocal, value, n);
            if (is_there) x(side, i) = value;
        }
        __syncwarp();
    }
}

// B ← op(A)⁻¹·B from an LU factor. `all_a` has op's transposition in its strides.
template <int N> __device__ void solve_by_lu(int op, int sides, int n, int count, Operand all_a, const int* pivots, int pivots_apart,
        Operand all_b) {
    const int i = threadIdx.x % N;
    const Index item = ((Index)blockIdx.x * THREADS + threadIdx.x) / N;
    const bool is_there = item < count && i < n, is_plain = op == NO_TRANS;
    const Operand a = all_a.from(item, i), b = all_b.from(item);
    const auto entry = [&](int k) { return op == CONJ_TRANS ? conj(a(0, k)) : a(0, k); };
    const int own_pivot = is_there ? pivots[item * pivots_apart + i] - 1 : i;
    T row[N];
#pragma unroll
    for (int k = 0; k < N; k++) row[k] = is_there && k < n ? entry(k) : make(0);
    const T reciprocal = quotient(make(1), is_there ? entry(i) : make(1));
    // The row of B that the interchanges bring to this one.
    int source = i;
#pragma unroll
    for (int step = N - 1; step >= 0; step--) {
        const int other = __shfl_sync(ALL_LANES, own_pivot, step, N);
        source = source == step ? other : source == other ? step : source;
    }
    for (unsigned side = blockIdx.y; side < sides; side += gridDim.y) {
        T value = is_there ? b(is_plain ? source : i, side) : make(0);
        value = substitute<N, true>(row, is_plain ? make(1) : reciprocal, value, n);
        value = substitute<N, false>(row, is_plain ? reciprocal : make(1), value, n);
        __syncwarp();
        if (is_there) b(is_plain ? i : source, side) = value;
    }
}

#define FOR_ORDER(N)                                                                                                   \
    extern "C" __global__ __launch_bounds__(THREADS) void factor_small_##N(int n, int count, Operand a, int* statuses) { \
        factor<N>(n, count, a, statuses);                                                                              \
    }                                                                                                                  \
    extern "C" __global__ __launch_bounds__(THREADS) void solve_small_##N(int sides, int n, int count, int conjugate,  \
            int unit, T alpha, Operand l, Operand x) {                                                                 \
        solve<N>(sides, n, count, conjugate, unit, alpha, l, x);                                                       \
    }                                                                                                                  \
    extern "C" __global__ __launch_bounds__(THREADS) void solve_by_lu_##N(int op, int sides, int n, int count,         \
            Operand a, const int* pivots, int pivots_apart, Operand b) {                                               \
        solve_by_lu<N>(op, sides, n, count, a, pivots, pivots_apart, b);                                               \
    }

FOR_ORDER(4)
FOR_ORDER(8)
FOR_ORDER(16)
FOR_ORDER(32)
