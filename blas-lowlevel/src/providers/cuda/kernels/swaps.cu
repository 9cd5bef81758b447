// Row interchanges. Their net effect is found first, so that all elements can move at once. Pivots count from 1.

// The row from which `row` gets its contents, found by undoing the interchanges of rows `first` and on.
__device__ inline int source_of(int row, const int* targets, int first, int steps, bool is_backward) {
#pragma unroll 8
    for (int undone = 0; undone < steps; undone++) {
        const int step = is_backward ? undone : steps - 1 - undone, one = first + step, other = targets[step];
        row = row == one ? other : row == other ? one : row;
    }
    return row;
}

// The rows that can change are those of the steps, and then their targets. It is -1 for a target that is a step's row.
__device__ inline int changed_row(int entry, const int* pivots, int first, int steps) {
    if (entry < steps) return first + entry;
    const int row = entry < 2 * steps ? pivots[entry - steps] - 1 : first;
    return row >= first && row < first + steps ? -1 : row;
}

constexpr int MOST_STEPS = 512;

// A thread to each row that can change.
extern "C" __global__ __launch_bounds__(2 * MOST_STEPS) void swap_few_rows(int is_backward, int first, int steps,
        const int* pivots, int n, T* a, int lda) {
    constexpr int AT_ONCE = 64 / sizeof(T);
    __shared__ int targets[MOST_STEPS];
    if (threadIdx.x < steps) targets[threadIdx.x] = pivots[threadIdx.x] - 1;
    __syncthreads();
    const int row = changed_row(threadIdx.x, pivots, first, steps);
    const int source = row < 0 ? row : source_of(row, targets, first, steps, is_backward);
    for (Index left = blockIdx.x * AT_ONCE; left < n; left += gridDim.x * AT_ONCE) {
        T moved[AT_ONCE];
#pragma unroll
        for (int c = 0; c < AT_ONCE; c++) {
            if (source != row && left + c < n) moved[c] = a[source + (left + c) * lda];
        }
        __syncthreads();
#pragma unroll
        for (int c = 0; c < AT_ONCE; c++) {
            if (source != row && left + c < n) a[row + (left + c) * lda] = moved[c];
        }
    }
}

// For many steps: the row and the source of each of the 2 * steps entries.
extern "C" __global__ void plan_swaps(int is_backward, int first, int steps, const int* pivots, int2* plan) {
    __shared__ int targets[MOST_STEPS];
    const Index entry = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    const int row = entry < 2 * (Index)steps ? changed_row(entry, pivots, first, steps) : -1;
    int source = row;
    if (__syncthreads_or(row >= 0)) {
        for (int undone = 0; undone < steps; undone += MOST_STEPS) {
            const int count = min(MOST_STEPS, steps - undone), start = is_backward ? undone : steps - undone - count;
            for (int i = threadIdx.x; i < count; i += blockDim.x) targets[i] = pivots[start + i] - 1;
            __syncthreads();
            source = source_of(source, targets, first + start, count, is_backward);
            __syncthreads();
        }
    }
    if (entry < 2 * (Index)steps) plan[entry] = {row, source};
}

// Each block has `entries` values of scratch, through which it passes one column after another.
extern "C" __global__ void move_rows(int entries, const int2* __restrict__ plan, int n, T* a, int lda, T* scratch) {
    T* __restrict__ held = scratch + (Index)blockIdx.x * entries;
    for (Index j = blockIdx.x; j < n; j += gridDim.x) {
        T* __restrict__ column = a + j * lda;
#pragma unroll 4
        for (int e = threadIdx.x; e < entries; e += blockDim.x) {
            if (plan[e].x != plan[e].y) held[e] = column[plan[e].y];
        }
        __syncthreads();
#pragma unroll 4
        for (int e = threadIdx.x; e < entries; e += blockDim.x) {
            if (plan[e].x != plan[e].y) column[plan[e].x] = held[e];
        }
    }
}

// After the factorization of `steps` columns from `start` on, at most 32: swaps the rows of all other columns of the
// panel, and solves with the unit triangle in those to the right. A warp to a column; row 0 of `a` is row `origin`.
extern "C" __global__ void swap_and_solve(int origin, int start, int steps, int width, const int* pivots, int n, T* a,
        int lda) {
    __shared__ int targets[32];
    __shared__ T l[32][32];
    const int lane = threadIdx.x % 32, other = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
    const Index j = other < start ? other : other + width;
    if (threadIdx.x < steps) targets[lane] = pivots[lane] - 1 - origin;
    for (int k = threadIdx.x / 32; k < steps; k += blockDim.x / 32) {
        if (k < lane && lane < steps) l[k][lane] = a[start + lane + (Index)(start + k) * lda];
    }
    __syncthreads();
    if (j >= n) return;

    T* column = a + j * lda;
    const bool has_row = lane < steps, has_target = has_row && targets[lane] >= start + steps;
    T near = has_row ? column[source_of(start + lane, targets, start, steps, false)] : make(0);
    const T far = has_target ? column[source_of(targets[lane], targets, start, steps, false)] : make(0);
    __syncwarp();
    if (has_target) column[targets[lane]] = far;
#pragma unroll 8
    for (int k = 0; k < (j > start ? steps : 0); k++) {
        const T known = from_lane(near, k);
        if (k < lane && has_row) near = near - l[k][lane] * known;
    }
    if (has_row) column[start + lane] = near;
}
