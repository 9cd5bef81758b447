// Y = alpha·A·X + beta·Y for CSR and block-CSR.
//
// A block of threads reads one chunk of the matrix into shared memory, and then sums its rows. A row that is too long for
// a chunk comes in pieces, whose sums a second launch adds in order.

constexpr int THREADS = 256, EACH = 8, CAPACITY = THREADS * EACH;

// As on the Rust side.
enum Algorithm { VECTOR, ENTRIES, COLUMNS };
enum Weight { ZERO, ONE, MINUS_ONE, GENERAL };

struct Chunk {
    Index first_block;
    int blocks, first_row, rows, longest;
    Index piece;
};

struct LongRow {
    Index first_piece;
    int pieces, row;
};

// For COLUMNS, X is transposed, and `width` lanes lie across its k columns.
struct Product {
    const void *starts, *columns;
    const T *values, *x;
    T *y, *partial;
    Index ldp;
    int ldx, ldy, k, width, block, is_wide, conjugate;
    Weight alpha_weight, beta_weight;
    T alpha, beta;
};

// The matrix is read once, and must not push X out of the cache. The low half of a wide index is enough, for a column
// and for the distance between two starts in a chunk.
__device__ inline unsigned index_at(const Product& p, const void* indices, Index first, unsigned place) {
    return __ldcs((const unsigned*)indices + (first << p.is_wide) + (place << p.is_wide));
}

__device__ inline T value_at(const Product& p, Index place) {
    const Real* parts = (const Real*)(p.values + place);
    const T value = make(__ldcs(parts), IS_COMPLEX ? __ldcs(parts + 1) : 0);
    return IS_COMPLEX && p.conjugate ? conj(value) : value;
}

__device__ inline T constant_at(const T* at) { return make(__ldg((const Real*)at), IS_COMPLEX ? __ldg((const Real*)at + 1) : 0); }

__device__ inline T weigh(Weight weight, T factor, T value) { return weight == ONE ? value : weight == MINUS_ONE ? -value : IS_COMPLEX ? scaled(factor, value) : factor * value; }

__device__ inline void finish(const Product& p, Index i, Index j, T sum) {
    T& target = p.y[i + j * p.ldy];
    sum = weigh(p.alpha_weight, p.alpha, sum);
    target = p.beta_weight == ZERO ? sum : sum + weigh(p.beta_weight, p.beta, target);
}

// The sum of a chunk's row i, if there is a column j.
__device__ inline void deliver(const Product& p, const Chunk& chunk, int i, int j, T sum) {
    if (j >= p.k) return;
    if (chunk.piece < 0) finish(p, (Index)chunk.first_row * p.block + i, j, sum);
    else p.partial[chunk.piece * p.block + i + j * p.ldp] = sum;
}

// Keeps rows whose length is a power of two out of each other's banks.
__device__ constexpr unsigned padded(unsigned place) { return place + place / 32; }

// A slice is one column of a block: its values all meet the same row of X. A thread takes HEIGHT rows, which divides the block.
template <Algorithm ALGORITHM, bool HAS_BLOCKS, int HEIGHT> __device__ void multiply(const Product& p, const Chunk* chunks) {
    constexpr int COLS = ALGORITHM == ENTRIES ? 4 : 1;
    // For VECTOR, the values are multiplied as they are read.
    __shared__ T values[padded(CAPACITY)];
    __shared__ int columns[ALGORITHM == VECTOR ? 1 : padded(CAPACITY)], starts[THREADS + 1];
    const Chunk chunk = chunks[blockIdx.x];
    const unsigned t = threadIdx.x, b = HAS_BLOCKS ? p.block : 1, count = chunk.blocks * b * b, strips = chunk.rows * b / HEIGHT;
    // Exact for all that is divided here.
    const unsigned inverse = (1 << 20) / b + 1;
    const auto over_block = [&](unsigned place) { return HAS_BLOCKS ? place * inverse >> 20 : place; };

    T read[EACH];
    int needed[EACH];
#pragma unroll
    for (int e = 0; e < EACH; e++) {
        const unsigned place = t + e * THREADS, slice = over_block(place), own = over_block(slice);
        read[e] = place < count ? value_at(p, chunk.first_block * b * b + place) : make(0);
        needed[e] = place < count ? index_at(p, p.columns, chunk.first_block, own) * b + slice - own * b : 0;
    }
    if (t < chunk.rows) starts[t] = t == 0 ? 0 : (index_at(p, p.starts, chunk.first_row, t) - (unsigned)chunk.first_block) * b;
    if (t == 0) starts[chunk.rows] = chunk.blocks * b;
#pragma unroll
    for (int e = 0; e < EACH && ALGORITHM == VECTOR; e++) read[e] = read[e] * constant_at(p.x + needed[e]);
#pragma unroll
    for (int e = 0; e < EACH; e++) {
        const unsigned place = t + e * THREADS, slice = over_block(place);
        values[padded(place)] = read[e];
        if (ALGORITHM != VECTOR && place == slice * b) columns[padded(slice)] = needed[e];
    }
    __syncthreads();

    const unsigned across = ALGORITHM == COLUMNS ? __ffs(p.width) - 1 : 0, groups = ALGORITHM == ENTRIES ? (p.k + COLS - 1) / COLS : 1;
    // Sums the rows of more than `least` and at most `most` slices, with 2^`along` lanes along each.
    const auto sum_rows = [&](unsigned along, int least, int most) {
        const unsigned total = strips * groups << across + along;
        for (unsigned item = t; item - t % 32 < total; item += THREADS) {
            const unsigned task = item >> across + along, group = ALGORITHM == ENTRIES ? task / strips : 0;
            const unsigned row = min(task - group * strips, strips - 1) * HEIGHT, own = over_block(row);
            const unsigned lane = (item >> across) % (1u << along), first_col = group * COLS + item % (1u << across);
            const int first = starts[own], end = starts[own + 1];
            const bool is_wanted = item < total && end - first > least && end - first <= most && first_col < p.k;
            if (!__any_sync(ALL_LANES, is_wanted)) continue;
            T sums[COLS][HEIGHT] = {};
            const T* given[COLS];
#pragma unroll
            for (int c = 0; c < COLS; c++) given[c] = p.x + min(first_col + c, p.k - 1) * (Index)(ALGORITHM == COLUMNS ? 1 : p.ldx);
#pragma unroll(ALGORITHM == COLUMNS ? 8 : HEIGHT > 1 ? 2 : 4)
            for (int slice = first + lane; slice < (is_wanted ? end : 0); slice += 1 << along) {
                const Index offset = ALGORITHM == VECTOR ? 0 : columns[padded(slice)] * (Index)(ALGORITHM == COLUMNS ? p.ldx : 1);
#pragma unroll
                for (int e = 0; e < COLS * HEIGHT; e++) {
                    const T value = values[padded(slice * b + row - own * b + e % HEIGHT)];
                    T& sum = sums[e / HEIGHT][e % HEIGHT];
                    sum = ALGORITHM == VECTOR ? sum + value : plus_product(sum, value, constant_at(given[e / HEIGHT] + offset));
                }
            }
            for (unsigned away = 1 << across; away < 1 << across + along; away *= 2) {
#pragma unroll
                for (int e = 0; e < COLS * HEIGHT; e++) {
                    T& sum = sums[e / HEIGHT][e % HEIGHT];
                    sum = sum + from_lane(sum, t % 32 ^ away);
                }
            }
#pragma unroll
            for (int e = 0; e < COLS * HEIGHT; e++) {
                if (is_wanted && lane == 0) deliver(p, chunk, row + e % HEIGHT, first_col + e / HEIGHT, sums[e / HEIGHT][e % HEIGHT]);
            }
        }
    };
    // As many lanes as keep the block busy. Rows that would hold the others up get a whole warp.
    unsigned along = 0;
    while (across + along < 5 && (strips * groups << across + along + 1) <= THREADS) along++;
    const int long_row = across + along == 5 ? CAPACITY : max(32 << along, 2 * chunk.blocks * b / chunk.rows);
    sum_rows(along, -1, long_row);
    if (chunk.longest * b > long_row) sum_rows(5 - across, long_row, CAPACITY);
}

// The blocks that a multiprocessor should hold, so that some read while others sum.
constexpr int resident(Algorithm algorithm, int height) {
    return sizeof(T) > 8 ? 2 : height > 1 ? 3 : algorithm == ENTRIES || __CUDA_ARCH__ < 800 ? 4 : 5;
}

#define MULTIPLY(name, algorithm, has_blocks, height)                                                                  \
    extern "C" __global__ __launch_bounds__(THREADS, resident(algorithm, height)) void name(                           \
            const __grid_constant__ Product p, const Chunk* chunks) {                                                  \
        multiply<algorithm, has_blocks, height>(p, chunks);                                                            \
    }

MULTIPLY(csr_vector, VECTOR, false, 1)
MULTIPLY(csr_entries, ENTRIES, false, 1)
MULTIPLY(csr_columns, COLUMNS, false, 1)
MULTIPLY(bsr_vector, VECTOR, true, 1)
MULTIPLY(bsr_entries_1, ENTRIES, true, 1)
MULTIPLY(bsr_entries_2, ENTRIES, true, 2)
MULTIPLY(bsr_entries_3, ENTRIES, true, 3)
MULTIPLY(bsr_entries_4, ENTRIES, true, 4)
MULTIPLY(bsr_columns, COLUMNS, true, 1)

// ENTRIES on the matrix units, for f64 and blocks that are a multiple of 8. A warp takes 8 rows and 16 dense columns, as
// Yᵀ = Xᵀ·Aᵀ. That reads the values in their order, so they need no shared memory.
extern "C" __global__ __launch_bounds__(THREADS / 2) void bsr_entries_8(const __grid_constant__ Product p, const Chunk* chunks) {
#if __CUDA_ARCH__ >= 900 && !IS_COMPLEX
    const Chunk chunk = chunks[blockIdx.x];
    const int b = p.block, strips = chunk.rows * b / 8, across = threadIdx.x % 32 / 4, along = threadIdx.x % 4;
    for (int task = threadIdx.x / 32; task < strips * ((p.k + 15) / 16); task += blockDim.x / 32) {
        const int row = task % strips * 8, own = row / b, col = task / strips * 16 + across;
        const auto start = [&](int i) { return i == 0 ? 0 : i == chunk.rows ? chunk.blocks : index_at(p, p.starts, chunk.first_row, i) - (unsigned)chunk.first_block; };
        const T* given[] = {p.x + min(col, p.k - 1) * (Index)p.ldx + along, p.x + min(col + 8, p.k - 1) * (Index)p.ldx + along};
        const T* values = p.values + chunk.first_block * b * b + along * b + row - own * b + across;
        const int first = start(own), end = start(own + 1);
        // A chunk has no more such blocks than a warp has lanes.
        const int place = first + threadIdx.x % 32, left = place < end ? index_at(p, p.columns, chunk.first_block, place) * b : 0;
        double sums[4] = {};
        for (int slice = 0; slice < b; slice += 8) {
#pragma unroll 4
            for (int block = first; block < end; block++) {
                const int j = __shfl_sync(ALL_LANES, left, block - first) + slice;
                const T* weights = values + (block * b + slice) * b;
                asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                    : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                    : "d"((double)__ldg(given[0] + j)), "d"((double)__ldg(given[1] + j)), "d"((double)__ldg(given[0] + j + 4)),
                      "d"((double)__ldg(given[1] + j + 4)), "d"((double)__ldcs(weights)), "d"((double)__ldcs(weights + 4 * b)));
            }
        }
#pragma unroll
        for (int e = 0; e < 4; e++) deliver(p, chunk, row + 2 * along + e % 2, col + e / 2 * 8, sums[e]);
    }
#endif
}

// A block of warps for each long row of blocks. A warp takes one sum after another.
extern "C" __global__ void add_pieces(const __grid_constant__ Product p, const LongRow* long_rows) {
    const LongRow own = long_rows[blockIdx.x];
    for (int task = threadIdx.y; task < p.block * p.k; task += blockDim.y) {
        const int i = task % p.block, j = task / p.block;
        T sum = make(0);
        for (int piece = threadIdx.x; piece < own.pieces; piece += 32) sum = sum + p.partial[(own.first_piece + piece) * p.block + i + j * p.ldp];
        for (int away = 16; away > 0; away /= 2) sum = sum + from_lane(sum, threadIdx.x ^ away);
        if (threadIdx.x == 0) finish(p, (Index)own.row * p.block + i, j, sum);
    }
}

// The k columns of X as rows that are `width` long: a power of two, at most 16.
extern "C" __global__ __launch_bounds__(THREADS) void pack_rows(int n, int k, int width, const T* __restrict__ x, int ldx, T* __restrict__ rows) {
    constexpr int MOST_WIDTH = 16, HEIGHT = 128;
    __shared__ T held[MOST_WIDTH][HEIGHT + 1];
    const Index top = (Index)blockIdx.x * HEIGHT;
    const int height = min((Index)HEIGHT, n - top), i = threadIdx.x % HEIGHT, across = __ffs(width) - 1;
#pragma unroll
    for (int j = threadIdx.x / HEIGHT; j < MOST_WIDTH; j += THREADS / HEIGHT) held[j][i] = i < height && j < k ? x[top + i + j * (Index)ldx] : make(0);
    __syncthreads();
    for (int place = threadIdx.x; place < height * width; place += THREADS) rows[top * width + place] = held[place & width - 1][place >> across];
}
