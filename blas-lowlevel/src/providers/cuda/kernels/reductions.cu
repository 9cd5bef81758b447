// Reductions over columns and rows. The order of each sum is fixed by the sizes, so results repeat bit for bit.

constexpr int THREADS = 256;

enum Fold { LARGEST, SUM_OF_MODULI, NORM };

// What tells lange, lanhe and lantr apart. This follows `Shape` on the Rust side.
struct Shape {
    int part, is_unit, is_hermitian;
};

__device__ inline T element(Shape shape, const T* a, Index lda, Index i, Index j) {
    if (i == j && shape.is_unit) return make(1);
    if (i == j && shape.is_hermitian) return make(re(a[i + j * lda]));
    if (in_part(shape.part, i, j)) return a[i + j * lda];
    return shape.is_hermitian ? a[j + i * lda] : make(0);
}

__device__ inline double larger(double a, double b) { return b > a || b != b ? b : a; }

// Combines a value from each thread of the block, and gives all of them the result.
template <typename Value, typename Combine> __device__ Value across_block(Value value, Combine combine) {
    __shared__ Value values[THREADS];
    __syncthreads();
    values[threadIdx.x] = value;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half]);
    }
    __syncthreads();
    return values[0];
}

// The block's share of a column: blockIdx.y picks one of gridDim.y interleaved slices.
#define FOR_MY_ROWS(i, m) for (Index i = blockIdx.y * THREADS + threadIdx.x; i < m; i += gridDim.y * THREADS)

// out[slice + j * out_step] is the fold of that slice of column j. Folding those again gives the column's fold.
extern "C" __global__ void fold_columns(int fold, Shape shape, int m, const T* a, int lda, Real* out, int out_step) {
    const Index j = blockIdx.x;
    const auto add = [](double x, double y) { return x + y; };
    const auto fold_with = [&](auto combine, auto term) {
        double partial = 0;
#pragma unroll 4
        FOR_MY_ROWS(i, m) partial = combine(partial, term(element(shape, a, lda, i, j)));
        return across_block(partial, combine);
    };
    const auto largest = [&] { return fold_with([](double x, double y) { return larger(x, y); }, [](T x) { return modulus(x); }); };
    double result;
    if (fold == LARGEST) {
        result = largest();
    } else if (fold == SUM_OF_MODULI) {
        result = fold_with(add, [](T x) { return modulus(x); });
    } else {
        const auto square = [](double x, double y) { return x * x + y * y; };
        result = sqrt(fold_with(add, [&](T x) { return square(re(x), im(x)); }));
        // Outside this range a square may have overflowed, or underflowed to the result's harm.
        if (!(result > 1e-135 && result < 1e150)) {
            const double most = result = largest();
            if (most > 0 && isfinite(most)) result *= sqrt(fold_with(add, [&](T x) { return square(re(x) / most, im(x) / most); }));
        }
    }
    if (threadIdx.x == 0) out[blockIdx.y + j * out_step] = result;
}

// out[slice + i * out_step] is the sum of the moduli in one of gridDim.y interleaved slices of row i.
extern "C" __global__ void sum_rows(Shape shape, int m, int n, const T* a, int lda, Real* out, int out_step) {
    const Index i = (Index)blockIdx.x * THREADS + threadIdx.x;
    if (i >= m) return;
    double sum = 0;
#pragma unroll 4
    for (Index j = blockIdx.y; j < n; j += gridDim.y) sum += modulus(element(shape, a, lda, i, j));
    out[blockIdx.y + i * out_step] = sum;
}

// out[slice + j * out_step] is that slice's share of conj(a_j) . b_j, or with no `a`, of the sum of b_j.
extern "C" __global__ void dot_columns(int m, const T* a, int lda, const T* b, int ldb, T* out, int out_step) {
    const Index j = blockIdx.x;
    T sum = make(0);
#pragma unroll 4
    FOR_MY_ROWS(i, m) sum = sum + (a ? conj(a[i + j * lda]) * b[i + j * ldb] : b[i + j * ldb]);
    sum = across_block(sum, [](T x, T y) { return x + y; });
    if (threadIdx.x == 0) out[blockIdx.y + j * out_step] = sum;
}
