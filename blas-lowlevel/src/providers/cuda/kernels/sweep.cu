// A triangular solve, or a Cholesky factorization, of each item of a batch in one launch.
//
// Both find X in X·Lᵀ = B from left to right, a square of order LEAF at a time; for Cholesky, L is conj(X) itself. A
// block subtracts the products of earlier squares as those appear, and then finishes its own. Blocks take squares by
// ticket, so one only ever waits for others that are running.

constexpr unsigned THREADS = 2 * LEAF;
// Columns are finished in groups. Earlier ones pass through shared memory in stages.
constexpr int GROUP = 8, GROUPS = LEAF / GROUP, STAGE = 16, FETCHED = STAGE * LEAF / THREADS;

typedef Stored Fetched[FETCHED];

// Where shared memory has row i of column k. Neither rows, columns nor the matrix units' fragments meet in a bank.
constexpr int PITCH = LEAF + 4;
__device__ constexpr int at(int i, int k) { return k * PITCH + k / 4 % 4 + i; }

// A thread's share of a square, as the matrix units want it: two rows, and two columns of each group.
typedef T Share[GROUPS][2][2];
__device__ inline int row_at(int r) { return (int)(threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) + 8 * r; }
__device__ inline int col_at(int g, int c) { return (int)(threadIdx.x % 4 * 2) + GROUP * g + c; }

template <typename Visit> __device__ inline void for_own(Share& share, int g, Visit visit) {
#pragma unroll
    for (int e = 0; e < 4; e++) visit(e / 2, e % 2, share[g][e / 2][e % 2]);
}

// Subtracts Σ x(i, k)·l(j, k) over k < DEPTH from the groups from `first` on. Both lie in shared memory.
template <int DEPTH, bool CONJUGATE> __device__ inline void subtract_product(Share& share, int first, const T* x, const T* l) {
    constexpr bool HAS_UNITS = __CUDA_ARCH__ >= 900 && sizeof(Real) == 8 && !IS_COMPLEX;
    const int own_k = HAS_UNITS ? threadIdx.x % 4 : 0;
    x += at(row_at(0), own_k), l += at(HAS_UNITS ? threadIdx.x % 32 / 4 : col_at(0, 0), own_k);
#pragma unroll
    for (int k = 0; k < DEPTH; k += HAS_UNITS ? 4 : 1) {
        const T own[] = {-x[at(0, k)], -x[at(8, k)]};
#pragma unroll
        for (int g = 0; g < GROUPS; g++) {
            if (g < first) continue;
            if constexpr (HAS_UNITS) {
                double(&sums)[4] = reinterpret_cast<double(&)[4]>(share[g]);
                asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                    : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                    : "d"((double)re(own[0])), "d"((double)re(own[1])), "d"((double)re(l[at(GROUP * g, k)])));
            } else {
                for_own(share, g, [&](int r, int c, T& sum) {
                    const T weight = l[at(GROUP * g + c, k)];
                    sum = plus_product(sum, own[r], CONJUGATE ? conj(weight) : weight);
                });
            }
        }
    }
}

// Takes a row of squares to shared memory, STAGE columns at a time. Neighbouring threads take neighbouring elements, and
// each has FETCHED in a line across that direction.
struct Reader {
    bool along_rows;
    int row, col, step, within;
    const Stored* first;
    int col_stride;

    __device__ Reader(const Operand& a, int rows) : along_rows(a.row == 1 || a.row == -1), col_stride(a.col) {
        row = along_rows ? threadIdx.x % LEAF : threadIdx.x / STAGE * FETCHED;
        col = along_rows ? threadIdx.x / LEAF * FETCHED : threadIdx.x % STAGE;
        step = along_rows ? a.col : a.row, first = &a(row, col);
        within = along_rows && row < rows ? FETCHED : rows - row;
    }

    // A bit for each of this thread's elements that lies in the matrix, or also under the diagonal of a square.
    __device__ unsigned inside() const { return (1u << min(max(within, 0), FETCHED)) - 1; }
    __device__ unsigned under_diagonal(int left) const {
        const unsigned before = (1u << min(max(along_rows ? row - col - left : col + left - row + 1, 0), FETCHED)) - 1;
        return inside() & (along_rows ? before : ~before);
    }

    __device__ void fetch(int left, unsigned wanted, Fetched& values) const {
        const Stored* from = first + (Index)left * col_stride;
#pragma unroll
        for (int s = 0; s < FETCHED; s++) values[s] = wanted >> s & 1 ? from[(Index)s * step] : Stored();
    }

    __device__ void store(const Fetched& values, bool conjugate, T* to) const {
        to += at(row, col);
#pragma unroll
        for (int s = 0; s < FETCHED; s++) {
            const T value = conjugate ? conj(values[s]) : (T)values[s];
            if (along_rows) to[at(0, s)] = value;
            else to[s] = value;
        }
    }
};

// The number of finished squares in a row of them.
struct Progress {
    unsigned* counter;
    unsigned seen = 0;

    __device__ void await(unsigned squares) {
        while (seen < squares) asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    }

    __device__ void announce(unsigned squares) {
        asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(counter), "r"(squares) : "memory");
    }
};

struct __align__(16) Shared {
    // Two stages of both operands, and then the triangle.
    T columns[4 * STAGE * PITCH];
    T finished[GROUP * PITCH];
    // The reciprocals of a triangle's diagonal, or the pivots that are found.
    T diagonal[LEAF];
    T unscaled[GROUP][LEAF];
    unsigned ticket, first_unfit;
};
__shared__ Shared shared;

// Substitution in one group. Each row lies in four neighbouring lanes.
__device__ inline void solve_group(Share& share, int g) {
    const T* weights = shared.columns + col_at(g, 0);
#pragma unroll
    for (int k = GROUP * g; k < GROUP * (g + 1) - 1; k++) {
        T known[2];
        for (int r = 0; r < 2; r++) known[r] = from_lane(share[g][r][k % 2], k % GROUP / 2, 4) * shared.diagonal[k];
        for_own(share, g, [&](int r, int c, T& value) {
            const T weight = weights[at(c, k)];
            if (col_at(0, c) > k % GROUP) value = plus_product(value, -known[r], weight);
        });
    }
    for_own(share, g, [&](int, int c, T& value) { value = value * shared.diagonal[col_at(g, c)]; });
}

// Elimination in one group. A column leaves the registers when its turn comes. What lies over the diagonal means nothing.
__device__ inline void factor_group(Share& share, int g) {
    Real scales[2];
#pragma unroll
    for (int k = 0; k < GROUP; k++) {
        T* column = shared.unscaled[k];
        const bool is_own = threadIdx.x % 4 == k / 2;
        if (is_own) column[row_at(0)] = share[g][0][k % 2], column[row_at(1)] = share[g][1][k % 2];
        __syncthreads();
        const T own[] = {column[row_at(0)], column[row_at(1)]}, across[] = {column[col_at(g, 0)], column[col_at(g, 1)]};
        const Real scale = rsqrt(re(column[GROUP * g + k]));
        if (k < 2 || is_own) scales[k % 2] = scale;
        for_own(share, g, [&](int r, int c, T& value) { value = plus_product(value, -(own[r] * scale), conj(across[c] * scale)); });
    }
    if (threadIdx.x < GROUP) shared.diagonal[GROUP * g + threadIdx.x] = shared.unscaled[threadIdx.x][GROUP * g + threadIdx.x];
    for_own(share, g, [&](int r, int c, T& value) { value = shared.unscaled[col_at(0, c)][row_at(r)] * scales[c]; });
}

// X is m by n. `counters` has zeros: the ticket, and then the progress of each row of squares of each item. It is null
// if no square needs another. As on the Rust side.
struct Sweep {
    Operand l, x;
    unsigned* counters;
    int* statuses;
    int m, n, count, conjugate, unit;
    T alpha;
};

template <bool FACTORS> __device__ void finish_square(const Sweep& sweep, unsigned item, unsigned row, unsigned col) {
    const int m = sweep.m, n = sweep.n, down = (m - 1) / LEAF + 1;
    const bool conjugate = sweep.conjugate;
    const int left = col * LEAF, rows = min(LEAF, m - (int)row * LEAF), cols = min(LEAF, n - left);
    const bool is_diagonal = FACTORS && row == col;
    const Operand x = sweep.x.from(item, row * LEAF), l = sweep.l.from(item, left);
    const auto end_of = [&](int i) { return (i >= rows ? 0 : is_diagonal ? i + 1 : cols) - col_at(0, 0); };
    int ends[] = {end_of(row_at(0)), end_of(row_at(1))};
    Progress of_x{sweep.counters + 1 + item * down + row}, of_l{sweep.counters + 1 + item * down + col};

    Share share;
    const Operand corner = x.from(0, row_at(0), left + col_at(0, 0));
    const auto for_stored = [&](int g, auto visit) {
        const Operand own = corner.anew();
        for_own(share, g, [&](int r, int c, T& value) {
            if (GROUP * g + c < ends[r]) visit(own(8 * r, GROUP * g + c), value);
        });
    };
#pragma unroll
    for (int g = 0; g < GROUPS; g++) {
        for_own(share, g, [](int, int, T& value) { value = make(0); });
        for_stored(g, [&](Stored& stored, T& value) { value = stored; });
    }
#pragma unroll
    for (int g = 0; g < GROUPS && !FACTORS; g++) for_own(share, g, [&](int, int, T& value) { value = scaled(sweep.alpha, value); });

    Reader x_reader(x, rows), l_reader(l, cols);
    Fetched from_x, from_l;
    const auto fetch = [&](int k) {
        of_x.await(k / LEAF + 1);
        if (FACTORS) of_l.await(k / LEAF + 1);
        x_reader.fetch(k, x_reader.inside(), from_x);
        l_reader.fetch(k, l_reader.inside(), from_l);
    };
    if (left > 0) fetch(0);
#pragma unroll 1
    for (int k = 0; k < left; k += STAGE) {
        T *x_stage = shared.columns + k / STAGE % 2 * 2 * STAGE * PITCH, *l_stage = x_stage + STAGE * PITCH;
        x_reader.store(from_x, false, x_stage);
        l_reader.store(from_l, conjugate, l_stage);
        __syncthreads();
        if (k + STAGE < left) fetch(k + STAGE);
        __syncwarp();
        subtract_product<STAGE, false>(share, 0, x_stage, l_stage);
    }

    if (!is_diagonal) {
        if (FACTORS) of_l.await(col + 1);
        const int t = threadIdx.x;
        const T pivot = t < cols && !sweep.unit ? (T)l(t, left + t) : make(1);
        Fetched triangle[LEAF / STAGE];
#pragma unroll
        for (int s = 0; s < LEAF / STAGE; s++) l_reader.fetch(left + s * STAGE, l_reader.under_diagonal(s * STAGE), triangle[s]);
        __syncthreads();
#pragma unroll
        for (int s = 0; s < LEAF / STAGE; s++) l_reader.store(triangle[s], conjugate, shared.columns + s * STAGE * PITCH);
        if (t < LEAF) shared.diagonal[t] = quotient(make(1), conjugate ? conj(pivot) : pivot);
        __syncthreads();
    }
    const auto publish = [&](int g) {
        T* finished = shared.finished + at(row_at(0), col_at(0, 0));
        for_own(share, g, [&](int r, int c, T value) { finished[at(8 * r, c)] = value; });
        for_stored(g, [](Stored& stored, T value) { stored = value; });
    };
    if (is_diagonal) {
        if (threadIdx.x == 0) shared.first_unfit = LEAF;
        for (int& end : ends) end--;
#pragma unroll
        for (int g = 0; g < GROUPS; g++) {
            if (GROUP * g >= cols) break;
            factor_group(share, g);
            publish(g);
            __syncthreads();
            subtract_product<GROUP, true>(share, g + 1, shared.finished, shared.finished);
        }
        if (threadIdx.x < cols) {
            const Real square = re(shared.diagonal[threadIdx.x]);
            x(threadIdx.x, left + threadIdx.x) = make(square > 0 ? sqrt(square) : square);
            if (!is_fit_pivot(square)) atomicMin(&shared.first_unfit, threadIdx.x);
        }
    } else {
#pragma unroll
        for (int g = 0; g < GROUPS; g++) {
            if (GROUP * g >= cols) break;
            solve_group(share, g);
            publish(g);
            __syncwarp();
            subtract_product<GROUP, false>(share, g + 1, shared.finished, shared.columns + at(0, GROUP * g));
            __syncwarp();
        }
    }
    __syncthreads();
    if (threadIdx.x != 0) return;
    // An item's diagonal squares are finished in order, so the first failure stays.
    const int status = is_diagonal && shared.first_unfit < LEAF ? left + shared.first_unfit + 1 : 0;
    if (is_diagonal && (col == 0 || (status != 0 && sweep.statuses[item] == 0))) sweep.statuses[item] = status;
    if (sweep.counters) of_x.announce(col + 1);
}

template <bool FACTORS> __device__ void take_squares(const Sweep& sweep) {
    const unsigned down = (sweep.m - 1) / LEAF + 1, across = (sweep.n - 1) / LEAF + 1;
    // Tickets go through the columns of squares of all items. This is the column of the last one, and its first ticket.
    unsigned col = 0, first = 0;
    const auto height = [&] { return FACTORS ? down - col : down; };
    for (unsigned ticket = blockIdx.x;; ticket += gridDim.x) {
        if (sweep.counters && threadIdx.x == 0) shared.ticket = atomicAdd(sweep.counters, 1);
        __syncthreads();
        if (sweep.counters) ticket = shared.ticket;
        for (; col < across && ticket - first >= height() * sweep.count; col++) first += height() * sweep.count;
        if (col == across) return;
        finish_square<FACTORS>(sweep, (ticket - first) / height(), down - height() + (ticket - first) % height(), col);
    }
}

// With fewer blocks to a multiprocessor a square is finished sooner, and with more, more are finished.
#define TAKE_SQUARES(name, factors, blocks)                                                                            \
    extern "C" __global__ __launch_bounds__(THREADS, blocks) void name(const __grid_constant__ Sweep sweep) {          \
        take_squares<factors>(sweep);                                                                                  \
    }

TAKE_SQUARES(solve_squares, false, 2)
TAKE_SQUARES(solve_many_squares, false, 3)
TAKE_SQUARES(factor_squares, true, 2)
TAKE_SQUARES(factor_many_squares, true, 3)
