// Forward substitution with one right-hand side, in one launch.
//
// A block owns 64 rows. It subtracts each earlier part of the solution as that appears, and then solves for its own.
// A value announces itself by replacing a pattern of all ones, which saves the round trip of a flag.

constexpr int ROWS = 64;
constexpr int THREADS = 256;
constexpr int AHEAD = 4;
constexpr int EACH = ROWS * ROWS / THREADS;

__device__ inline bool is_pending(float x) { return __float_as_int(x) == -1; }
__device__ inline bool is_pending(double x) { return __double_as_longlong(x) == -1; }

__device__ inline void publish(T* slot, T value) {
    const Real parts[] = {re(value), im(value)};
    for (int p = 0; p <= IS_COMPLEX; p++) ((volatile Real*)slot)[p] = is_pending(parts[p]) ? nan("") : parts[p];
}

__device__ inline T await(const T* slot, bool is_urgent) {
    for (const volatile Real* parts = (const volatile Real*)slot;;) {
        const Real x = parts[0], y = parts[IS_COMPLEX];
        if (!is_pending(x) && !is_pending(y)) return make(x, y);
        if (!is_urgent) __nanosleep(400);
    }
}

// Whether a value has all its digits, with room to spare.
__device__ inline bool is_in_range(T a) {
    const Real size = fabs(re(a)) + fabs(im(a)), limit = sizeof(Real) == 4 ? 1e36 : 1e305;
    return size * limit > 1 && size < limit;
}

// Where column k of a packed strict triangle has row i. The rows above it give places in the array too.
__device__ constexpr int packed(int i, int k) { return k * (2 * ROWS - k - 1) / 2 + i - k; }

// l(i, k) is a[i * a_row + k * a_col], and entry i of the vector is x[i * x_step]. `solved` and `ticket` are all ones.
extern "C" __global__ __launch_bounds__(THREADS, 2) void solve_vector(int n, int conjugate,
        int unit, const T* a, Index a_row, Index a_col, T* x, Index x_step, T* solved, unsigned* ticket) {
    // The diagonal block, with each column divided by its pivot unless that leaves the range.
    __shared__ T triangle[ROWS * (ROWS - 1) / 2 + 1], pivots[ROWS], reciprocals[ROWS], given[ROWS];
    __shared__ T arrived[2][ROWS], partial[THREADS / ROWS][ROWS];
    __shared__ int own;

    // Blocks start in no fixed order. By ticket, one only ever waits for others that are running.
    if (threadIdx.x == 0) own = atomicAdd(ticket, 1) + 1;
    __syncthreads();
    const int t = threadIdx.x, top = own * ROWS, fast = t % ROWS, slow = t / ROWS * EACH;
    const bool along_rows = a_row == 1 || a_row == -1;
    const auto row_at = [&](int c) { return along_rows ? fast : slow + c; };
    const auto col_at = [&](int c) { return along_rows ? slow + c : fast; };
    const auto entry = [&](const T* at) { return conjugate ? conj(*at) : *at; };
    const T* first = a + (top + row_at(0)) * a_row + col_at(0) * a_col;
    const Index step = along_rows ? a_col : a_row;

    if (t < ROWS) {
        pivots[t] = unit || top + t >= n ? make(1) : entry(a + (top + t) * (a_row + a_col));
        reciprocals[t] = quotient(make(1), pivots[t]);
        given[t] = top + t < n ? x[(top + t) * x_step] : make(0);
    }
    T values[EACH], sums[EACH];
#pragma unroll
    for (int c = 0; c < EACH; c++) {
        values[c] = row_at(c) > col_at(c) && top + row_at(c) < n ? entry(first + top * a_col + c * step) : make(0);
    }
    __syncthreads();
    bool fits = is_in_range(reciprocals[fast]);
#pragma unroll
    for (int c = 0; c < EACH; c++) {
        const T divided = values[c] * reciprocals[col_at(c)];
        if (row_at(c) > col_at(c)) triangle[packed(row_at(c), col_at(c))] = divided;
        fits &= is_zero(values[c]) | is_in_range(divided);
        sums[c] = make(0);
    }
    const bool is_divided = __syncthreads_and(fits);
#pragma unroll 1
    for (int c = 0; c < EACH && !is_divided; c++) {
        const bool is_there = row_at(c) > col_at(c) && top + row_at(c) < n;
        if (is_there) triangle[packed(row_at(c), col_at(c))] = entry(first + top * a_col + c * step);
    }

    const auto receive = [&](int left) {
        T* part = arrived[left / ROWS % 2];
        if (t < ROWS) part[t] = await(solved + left + t, top - left <= 3 * ROWS);
        __syncthreads();
        return part;
    };
    if (along_rows) {
        for (int left = 0; left < top; left += ROWS) {
#pragma unroll
            for (int c = 0; c < EACH; c++) values[c] = top + fast < n ? entry(first + (left + c) * a_col) : make(0);
            const T* part = receive(left);
#pragma unroll
            for (int c = 0; c < EACH; c++) sums[c % 4] = sums[c % 4] + values[c] * part[slow + c];
        }
        partial[t / ROWS][fast] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    } else {
        // Half a warp takes eight rows, and each of its lanes two columns of those.
        const int lane = t % 32, half = lane / 16;
        const T* mine = first + (half * EACH / 2) * a_row - half * 16 * a_col;
        for (int left = 0; left < top; left += ROWS) {
#pragma unroll
            for (int c = 0; c < EACH; c++) {
                const bool is_there = top + slow + half * EACH / 2 + c / 2 < n;
                values[c] = is_there ? entry(mine + c / 2 * a_row + (left + c % 2 * 16) * a_col) : make(0);
            }
            const T* part = receive(left) + fast - half * 16;
#pragma unroll
            for (int c = 0; c < EACH; c++) sums[c / 2] = sums[c / 2] + values[c] * part[c % 2 * 16];
        }
        // Each round halves the sums of a lane, and doubles the lanes that a sum covers.
#pragma unroll
        for (int count = EACH / 4; count > 0; count /= 2) {
            const bool is_upper = lane & 2 * count;
#pragma unroll
            for (int c = 0; c < EACH / 4; c++) {
                if (c >= count) continue;
                const T kept = is_upper ? sums[c + count] : sums[c], passed = is_upper ? sums[c] : sums[c + count];
                sums[c] = kept + from_lane(passed, lane ^ 2 * count);
            }
        }
        partial[fast / 32 * 2 + lane % 2][slow + lane / 2] = sums[0];
    }
    __syncthreads();
    if (t >= 32) return;

    T y[2];
#pragma unroll
    for (int h = 0; h < 2; h++) {
        const int i = 32 * h + t;
        y[h] = given[i] - ((partial[0][i] + partial[1][i]) + (partial[2][i] + partial[3][i]));
    }
    const auto subtract = [&](int k, T known) {
        // Loads that are not conditional can start before `known` is.
        const T upper = y[0] - triangle[packed(t, k)] * known, lower = y[1] - triangle[packed(32 + t, k)] * known;
        y[0] = k < 31 && t > k ? upper : y[0];
        y[1] = k < 32 || t > k - 32 ? lower : y[1];
    };
    if (is_divided) {
#pragma unroll
        for (int first = 0; first < ROWS; first += AHEAD) {
            // Each lane finishes these entries for itself, which is quicker than a shuffle after each.
            T known[AHEAD];
#pragma unroll
            for (int k = 0; k < AHEAD; k++) known[k] = from_lane(y[first / 32], first % 32 + k);
#pragma unroll
            for (int k = 0; k < AHEAD; k++) {
#pragma unroll
                for (int i = k + 1; i < AHEAD; i++) known[i] = known[i] - triangle[packed(first + i, first + k)] * known[k];
                if (first + k < ROWS - 1) subtract(first + k, known[k]);
            }
        }
    } else {
#pragma unroll 1
        for (int k = 0; k < ROWS - 1; k++) subtract(k, quotient(from_lane(k < 32 ? y[0] : y[1], k % 32), pivots[k]));
    }
#pragma unroll
    for (int h = 0; h < 2; h++) {
        const int i = top + 32 * h + t;
        const T value = is_divided ? scaled(reciprocals[i - top], y[h]) : quotient(y[h], pivots[i - top]);
        if (i < n) publish(solved + i, value), x[i * x_step] = value;
    }
}
