// The product of a stored triangle, of its mirror image or of both with a vector. Each element is read once.
//
// A block takes a square, and leaves its share of each sum in a column of `partial`. A second launch adds those in order.

constexpr int SQUARE = 128, WARPS = 8, ROWS = SQUARE / 32, COLS = SQUARE / WARPS;

// As on the Rust side. `of_moduli` multiplies the moduli of the entries by ones.
struct Mode {
    int part, is_direct, is_mirrored, conjugates, is_unit, of_moduli;
};

extern "C" __global__ __launch_bounds__(32 * WARPS) void multiply_squares(Mode mode, int n, const T* a, int lda, const T* x,
        int x_step, T* partial, int ldp) {
    __shared__ T of_rows[WARPS][SQUARE], of_cols[SQUARE], across[SQUARE];
    // The squares of a lower triangle, row by row.
    int far = (sqrt(8.0 * blockIdx.x + 1) - 1) / 2, near = blockIdx.x - (Index)far * (far + 1) / 2;
    const int down = mode.part == LOWER ? far : near, right = mode.part == LOWER ? near : far;
    const int t = threadIdx.x, lane = t % 32, warp = t / 32, top = down * SQUARE, left = right * SQUARE;
    const auto given = [&](int i) { return i >= n ? make(0) : mode.of_moduli ? make(1) : x[(Index)i * x_step]; };
    if (t < SQUARE) across[t] = given(left + t);
    T along[ROWS], sums[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) along[r] = given(top + 32 * r + lane), sums[r] = make(0);
    __syncthreads();

    // Entries that are not there are skipped: as zeros, they would turn an infinity in x into NaN.
    const auto take = [&](auto is_there) {
        constexpr int AT_ONCE = 32 / sizeof(T);
#pragma unroll 1
        for (int first = warp * COLS; first < (warp + 1) * COLS; first += AT_ONCE) {
            T values[AT_ONCE][ROWS];
#pragma unroll
            for (int e = 0; e < AT_ONCE * ROWS; e++) {
                const int i = top + e % ROWS * 32 + lane, j = left + first + e / ROWS;
                values[e / ROWS][e % ROWS] = is_there(i, j) ? a[i + (Index)j * lda] : make(0);
            }
#pragma unroll
            for (int c = 0; c < AT_ONCE; c++) {
                T sum = make(0);
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    if (!is_there(top + r * 32 + lane, left + first + c)) continue;
                    const T value = mode.of_moduli ? make(modulus(values[c][r])) : values[c][r];
                    sums[r] = plus_product(sums[r], value, across[first + c]);
                    sum = plus_product(sum, mode.conjugates ? conj(value) : value, along[r]);
                }
                for (int away = 16; away > 0; away /= 2) sum = sum + from_lane(sum, lane ^ away);
                if (lane == 0) of_cols[first + c] = sum;
            }
        }
    };
    if (far != near && (far + 1) * (Index)SQUARE <= n) take([](int, int) { return true; });
    else take([&](int i, int j) { return i < n && j < n && i != j && in_part(mode.part, i, j); });
#pragma unroll
    for (int r = 0; r < ROWS; r++) of_rows[warp][32 * r + lane] = sums[r];
    __syncthreads();
    if (t >= SQUARE) return;

    T direct = make(0);
    const T mirrored = mode.is_mirrored ? of_cols[t] : make(0);
    for (int w = 0; w < WARPS && mode.is_direct; w++) direct = direct + of_rows[w][t];
    if (far == near && top + t < n) {
        T middle = mode.is_unit ? make(1) : a[(top + t) * (lda + (Index)1)];
        if (mode.conjugates) middle = mode.is_direct ? make(re(middle)) : conj(middle);
        direct = direct + mirrored + scaled(mode.of_moduli ? make(modulus(middle)) : middle, across[t]);
    }
    if (top + t < n) partial[top + t + (Index)right * ldp] = direct;
    if (far != near && left + t < n) partial[left + t + (Index)down * ldp] = mirrored;
}

// y = alpha·(the sums of the rows of `partial`) + beta·y. A block of 32 by WARPS threads takes 32 rows.
extern "C" __global__ void add_shares(int n, T alpha, const T* partial, int ldp, T beta, T* y, int y_step) {
    __shared__ T sums[WARPS][32];
    const Index i = (Index)blockIdx.x * 32 + threadIdx.x;
    T sum = make(0);
#pragma unroll 8
    for (Index j = threadIdx.y; j * SQUARE < n; j += WARPS) sum = sum + (i < n ? partial[i + j * ldp] : make(0));
    sums[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || i >= n) return;
    for (int w = 1; w < WARPS; w++) sum = sum + sums[w][threadIdx.x];
    y[i * y_step] = is_zero(beta) ? scaled(alpha, sum) : scaled(alpha, sum) + scaled(beta, y[i * y_step]);
}
