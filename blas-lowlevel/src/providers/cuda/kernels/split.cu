// Splits the operands of a single-precision product into halves for the 16-bit matrix units.
//
// A line is a row of op(A) or a column of op(B). Each is scaled by a power of two to the top of the range of a half.
// Blocks of 32 by 8 threads work on squares of 64.

typedef unsigned short Half;
constexpr int SQUARE = 64, CUT = 384, TOP_EXPONENT = 14;

// What is known of a line, starting from zeros. As on the Rust side.
struct Line {
    // The bits of the largest modulus, which NaN outranks.
    unsigned largest;
    // The entries within 2⁻⁸ of it, and those that are so far under it that two halves do not hold all their digits.
    unsigned large, clipped;
};
enum Fault { NOT_FINITE = 1, CLIPPED = 2, THIN = 4 };

// The line is divided by two to this power.
__device__ inline int exponent_of(unsigned largest) { return (largest >> 23 ? (int)(largest >> 23) - 127 : -118 - __clz(largest)) - TOP_EXPONENT; }

__device__ inline float power_of_two(int exponent) { return __int_as_float(127 + exponent << 23); }

__device__ inline Half to_half(float x) {
    Half half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
    return half;
}

__device__ inline float to_float(Half half) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
    return x;
}

// Folds what `visit(line, k, value)` makes of each entry, and gives `finish` a part of each line's. `fold` has zero as its
// identity. Entries are visited, as zeros, up to a whole number of squares along the lines.
template <typename Visit, typename Fold, typename Finish> __device__ void for_entries(bool lines_are_rows, int rows, int cols,
        const float* a, int lda, Visit visit, Fold fold, Finish finish) {
    __shared__ unsigned of_lines[8][SQUARE];
    const Index top = (Index)blockIdx.x * SQUARE;
    for (Index left = (Index)blockIdx.y * SQUARE; left < cols; left += (Index)gridDim.y * SQUARE) {
        float values[8][2];
        unsigned of_rows[2] = {};
#pragma unroll
        for (int e = 0; e < 16; e++) {
            const Index i = top + threadIdx.x + e % 2 * 32, j = left + threadIdx.y * 8 + e / 2;
            values[e / 2][e % 2] = i < rows && j < cols ? a[i + j * lda] : 0;
        }
#pragma unroll
        for (int c = 0; c < 8; c++) {
            const Index j = left + threadIdx.y * 8 + c;
            unsigned of_column = 0;
            for (int r = 0; r < 2; r++) {
                const Index i = top + threadIdx.x + r * 32;
                if (lines_are_rows && i < rows) of_rows[r] = fold(of_rows[r], visit(i, j, values[c][r]));
                if (!lines_are_rows && j < cols) of_column = fold(of_column, visit(j, i, values[c][r]));
            }
            if (lines_are_rows) continue;
            for (int away = 16; away > 0; away /= 2) of_column = fold(of_column, __shfl_xor_sync(ALL_LANES, of_column, away));
            if (threadIdx.x == 0 && j < cols) finish(j, of_column);
        }
        if (!lines_are_rows) continue;
        for (int r = 0; r < 2; r++) of_lines[threadIdx.y][threadIdx.x + r * 32] = of_rows[r];
        __syncthreads();
        const int own = threadIdx.y * 32 + threadIdx.x;
        if (own < SQUARE && top + own < rows) {
            unsigned whole = 0;
            for (const auto& part : of_lines) whole = fold(whole, part[own]);
            finish(top + own, whole);
        }
        __syncthreads();
    }
}

extern "C" __global__ void measure_lines(int lines_are_rows, int rows, int cols, const float* a, int lda, Line* lines) {
    for_entries(lines_are_rows, rows, cols, a, lda, [](Index, Index, float x) { return __float_as_uint(x) & 0x7fffffff; },
        [](unsigned x, unsigned y) { return max(x, y); }, [&](Index line, unsigned largest) { atomicMax(&lines[line].largest, largest); });
}

// Each CUT entries of a line become three times as many: its high halves twice, and its low halves at place `low`.
// The last cut ends with the last square. `halves` lies as `a` does.
extern "C" __global__ __launch_bounds__(256, 3) void split_lines(int lines_are_rows, int rows, int cols, const float* a, int lda, Line* lines,
        int low, Half* __restrict__ halves, int ldh) {
    const Index line_step = lines_are_rows ? 1 : ldh, k_step = lines_are_rows ? ldh : 1;
    const int depth = ((lines_are_rows ? cols : rows) + SQUARE - 1) / SQUARE * SQUARE;
    const auto visit = [&](Index line, int k, float x) {
        const int first = (unsigned)k / CUT * CUT, len = min(CUT, depth - first), exponent = -exponent_of(__ldg(&lines[line].largest));
        const float scaled = x * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2), size = fabsf(scaled);
        const Half high = to_half(scaled), rest = to_half(scaled - to_float(high));
        Half* first_half = halves + line * line_step + (2 * first + k) * k_step;
        for (int place = 0; place < 3; place++) first_half[place * len * k_step] = place == low ? rest : high;
        return (size >= (1 << TOP_EXPONENT - 7)) + (x != 0 && size < 0.5f) * 0x10000u;
    };
    for_entries(lines_are_rows, rows, cols, a, lda, visit, [](unsigned x, unsigned y) { return x + y; }, [&](Index line, unsigned counts) {
        atomicAdd(&lines[line].large, counts & 0xffff);
        if (counts >> 16) atomicAdd(&lines[line].clipped, counts >> 16);
    });
}

extern "C" __global__ void judge_lines(int count, int depth, const Line* lines, int* faults) {
    const Index own = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    if (own >= count) return;
    const Line line = lines[own];
    const bool is_thin = line.largest != 0 && line.large < depth - depth / 4;
    const int found = (line.largest >= 0x7f800000) * NOT_FINITE | (line.clipped != 0) * CLIPPED | is_thin * THIN;
    if (found != 0) atomicOr(faults, found);
}

// c = alpha·w + beta·c on a part, without the scalings that w has from the lines.
extern "C" __global__ void unscale(int part, int m, int n, float alpha, const float* __restrict__ w, int ldw, const Line* rows,
        const Line* cols, float beta, float* __restrict__ c, int ldc) {
    const Index i = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m) return;
    int exponent;
    const float digits = frexpf(alpha, &exponent);
    exponent += exponent_of(rows[i].largest);
#pragma unroll 4
    for (Index j = blockIdx.y; j < n; j += gridDim.y) {
        if (!in_part(part, i, j)) continue;
        const float product = ldexpf(digits * w[i + j * ldw], exponent + exponent_of(cols[j].largest));
        c[i + j * ldc] = beta == 0 ? product : product + beta * c[i + j * ldc];
    }
}
