// Cholesky factorizations and triangular solves of items that fit in a warp. N lanes take an item, a row to each.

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
    const Operand factor = a.anew();
    const T root = make(sqrt(own_square));
#pragma unroll
    for (int k = 0; k < N; k++) {
        if (is_there && k <= i) factor(0, k) = k == i ? root : row[k];
    }
    const unsigned unfit = lanes_with<N>(!is_fit_pivot(own_square));
    if (is_there && i == 0) statuses[item] = __ffs(unfit);
}

// X·Lᵀ = alpha·B, so each right-hand side is a row of X.
template <int N> __device__ void solve(int sides, int n, int count, bool conjugate, bool unit, T alpha, Operand all_l, Operand all_x) {
    const int i = threadIdx.x % N;
    const Index item = ((Index)blockIdx.x * THREADS + threadIdx.x) / N;
    const bool is_there = item < count && i < n;
    const Operand l = all_l.from(item, i), x = all_x.from(item, 0, i);
    const auto entry = [&](int k) { return conjugate ? conj(l(0, k)) : l(0, k); };
    const auto given = [&](unsigned side) { return is_there && side < sides ? x(side, 0) : make(0); };
    T row[N], next = given(blockIdx.y);
#pragma unroll
    for (int k = 0; k < N; k++) row[k] = is_there && k < i ? entry(k) : make(0);
    const T reciprocal = quotient(make(1), is_there && !unit ? entry(i) : make(1));
    for (unsigned side = blockIdx.y; side < sides; side += gridDim.y) {
        T value = scaled(alpha, next);
        next = given(side + gridDim.y);
#pragma unroll
        for (int k = 0; k < N - 1; k++) {
            const T known = from_lane(value * reciprocal, k, N);
            if (k < i) value = plus_product(value, -row[k], known);
        }
        if (is_there) x(side, 0) = value * reciprocal;
    }
}

#define FOR_ORDER(N)                                                                                                   \
    extern "C" __global__ __launch_bounds__(THREADS, sizeof(T) > 8 ? 1 : N <= 8 ? 12 : 128 / N) void factor_small_##N(int n, int count, Operand a, int* statuses) { \
        factor<N>(n, count, a, statuses);                                                                              \
    }                                                                                                                  \
    extern "C" __global__ __launch_bounds__(THREADS) void solve_small_##N(int sides, int n, int count, int conjugate,  \
            int unit, T alpha, Operand l, Operand x) {                                                                 \
        solve<N>(sides, n, count, conjugate, unit, alpha, l, x);                                                       \
    }

FOR_ORDER(4)
FOR_ORDER(8)
FOR_ORDER(16)
FOR_ORDER(32)
