// The Householder QR of a tall panel A, from its Gram matrix and its top square, in one block.
//
// With AᴴA = RᴴR, the columns of Q = A·R⁻¹ are orthonormal if R is well conditioned. Take signs S, and factor
// A − [S·R; 0] = V·M without pivoting. Then V holds the reflectors, S·R is the triangle that they leave, and their block
// factor is T = −M·R⁻¹·S·V₁⁻ᴴ. Each sign opposes its pivot, which keeps that factorization stable.

constexpr int SIDE = 16;
constexpr int EACH = LEAF / SIDE;

// As on the Rust side.
enum Verdict { FACTORED, NEEDS_ANOTHER_PASS, UNFIT };

// A thread's share of a square: every SIDE-th row and column.
typedef T Share[EACH][EACH];
typedef T Square[LEAF][LEAF + 1];

__device__ inline int row_at(int r) { return threadIdx.x + r * SIDE; }
__device__ inline int col_at(int c) { return threadIdx.y + c * SIDE; }

template <typename Visit> __device__ inline void for_own(Share& share, Visit visit) {
#pragma unroll
    for (int c = 0; c < EACH; c++) {
#pragma unroll
        for (int r = 0; r < EACH; r++) visit(row_at(r), col_at(c), share[r][c]);
    }
}

// Elimination without pivoting, which leaves U, and under it L⁻¹. Before step j, `shift(j, pivot, k)` is added to entry
// k of row j. `keep(i, j, l)` is given the entries of L.
template <typename Shift, typename Keep> __device__ void eliminate(Share& share, int n, Shift shift, Keep keep) {
    __shared__ T rows[2][LEAF], columns[2][LEAF];
#pragma unroll
    for (int b = 0; b < EACH; b++) {
#pragma unroll 1
        for (int j = b * SIDE; j < min(n, (b + 1) * SIDE); j++) {
            T *row = rows[j % 2], *column = columns[j % 2];
            const bool has_row = row_at(b) == j, has_column = col_at(b) == j;
#pragma unroll
            for (int e = 0; e < EACH; e++) {
                if (has_row) row[col_at(e)] = share[b][e];
                if (has_column) column[row_at(e)] = share[e][b];
            }
            __syncthreads();
            const T old = row[j], reciprocal = quotient(make(1), old + shift(j, old, j));
            T u[EACH];
#pragma unroll
            for (int c = 0; c < EACH; c++) {
                u[c] = row[col_at(c)] + (col_at(c) >= j ? shift(j, old, col_at(c)) : make(0));
                if (has_row) share[b][c] = u[c];
            }
#pragma unroll
            for (int r = b; r < EACH; r++) {
                if (row_at(r) <= j) continue;
                const T l = column[row_at(r)] * reciprocal;
#pragma unroll
                for (int c = 0; c < EACH; c++) share[r][c] = share[r][c] - l * u[c];
                if (has_column) share[r][b] = -l, keep(row_at(r), j, l);
            }
        }
    }
    __syncthreads();
}

// The product of two upper triangles, which are given as functions.
template <typename Left, typename Right> __device__ void multiply(Share& share, int n, Left left, Right right) {
    for_own(share, [](int, int, T& sum) { sum = make(0); });
#pragma unroll
    for (int b = 0; b < EACH; b++) {
#pragma unroll 4
        for (int k = b * SIDE; k < min(n, (b + 1) * SIDE); k++) {
#pragma unroll
            for (int c = b; c < EACH; c++) {
                const T weight = k <= col_at(c) && col_at(c) < n ? right(k, col_at(c)) : make(0);
#pragma unroll
                for (int r = 0; r <= b; r++) share[r][c] = share[r][c] + (row_at(r) <= k ? left(row_at(r), k) : make(0)) * weight;
            }
        }
    }
    __syncthreads();
}

__device__ Real sum_over_block(Real value) {
    __shared__ Real of_warps[SIDE * SIDE / 32];
    for (int away = 16; away > 0; away /= 2) value += __shfl_xor_sync(ALL_LANES, value, away);
    of_warps[threadIdx.y / 2] = value;
    __syncthreads();
    value = 0;
    for (const Real part : of_warps) value += part;
    return value;
}

// `gram` becomes the triangle by which the caller divides: M for the rows under the square if the panel is FACTORED, and
// R for all rows before another pass. That pass is given this R as `earlier`. Both have the order LEAF.
extern "C" __global__ __launch_bounds__(SIDE * SIDE) void factor_from_gram(int n, T* gram, const T* earlier, int ldg,
        T* a, int lda, T* t, int ldt, int* verdict) {
    extern __shared__ __align__(16) char dynamic[];
    // R with R⁻ᴴ under it, and M with V₁⁻¹ under it.
    Square &r = ((Square*)dynamic)[0], &m = ((Square*)dynamic)[1];
    __shared__ Real squares[LEAF], scales[LEAF], signs[LEAF];
    const Real epsilon = sizeof(Real) == 4 ? 1.2e-7 : 2.2e-16, least = sizeof(Real) == 4 ? 1e-22 : 1e-270;
    const auto inside = [&](int i, int j) { return i < n && j < n; };

    Share share, top;
    for_own(share, [&](int i, int j, T& x) { x = inside(i, j) ? gram[i + j * ldg] : make(0); });
    for_own(top, [&](int i, int j, T& x) { x = inside(i, j) ? a[i + j * (Index)lda] : make(0); });
    for_own(share, [&](int i, int j, T& x) { if (i == j) squares[i] = re(x); });
    eliminate(share, n, [](int, T, int) { return make(0); }, [](int, int, T) {});
    for_own(share, [&](int i, int j, T& x) { if (i == j) scales[i] = 1 / sqrt(re(x)); });
    __syncthreads();

    // With columns of norm 1, the mean of 1/σ² is the factor by which the errors in the Gram matrix reach Q.
    Real growth = 0;
    for_own(share, [&](int i, int j, T& x) {
        r[i][j] = !inside(i, j) ? make(0) : i == j ? make(re(x) * scales[i]) : x * scales[i];
        if (!inside(i, j) || j > i) return;
        const T y = (i == j ? make(scales[i]) : r[i][j]) * sqrt(squares[j]);
        growth += squares[j] > least && squares[j] < 1 / least ? re(y * conj(y)) : nan("");
    });
    growth = sum_over_block(growth) / n;
    const Verdict found = growth <= 1.5 ? FACTORED : growth * epsilon * n < 0.01 ? NEEDS_ANOTHER_PASS : UNFIT;
    if (threadIdx.x == 0 && threadIdx.y == 0) *(volatile int*)verdict = found;
    if (found != FACTORED) return for_own(share, [&](int i, int j, T&) { gram[i + j * ldg] = r[i][j]; });

    const auto shift = [&](int j, T pivot, int k) { return re(pivot) < 0 ? -r[j][k] : r[j][k]; };
    eliminate(top, n, shift, [&](int i, int j, T l) { if (i < n) a[i + j * (Index)lda] = l; });
    for_own(top, [&](int i, int j, T& x) {
        gram[i + j * ldg] = m[i][j] = x;
        if (i == j) signs[i] = re(x) < 0 ? 1 : -1;
    });
    __syncthreads();

    const auto of_r = [&](int i, int k) { return r[i][k]; };
    const auto of_m = [&](int i, int k) { return m[i][k]; };
    for_own(share, [&](int i, int j, T& x) { x = r[i][j]; });
    if (earlier) multiply(share, n, of_r, [&](int k, int j) { return earlier[k + j * ldg]; });
    for_own(share, [&](int i, int j, T& x) { if (i <= j && j < n) a[i + j * (Index)lda] = x * signs[i]; });

    multiply(share, n, of_m, [&](int k, int j) { return k == j ? make(scales[j]) : conj(r[j][k]); });
    for_own(share, [&](int i, int j, T& x) { if (i <= j) m[i][j] = x * -signs[j]; });
    __syncthreads();
    multiply(share, n, of_m, [&](int k, int j) { return k == j ? make(1) : conj(m[j][k]); });
    for_own(share, [&](int i, int j, T& x) { if (inside(i, j)) t[i + j * (Index)ldt] = i <= j ? x : make(0); });
}
