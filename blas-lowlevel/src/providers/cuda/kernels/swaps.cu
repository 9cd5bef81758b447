// Row interchanges. Their net effect is found first, so that all elements can move at once. Pivots count from 1.

// The steps in the order in which they are made, with lists that find those of a target. `heads` starts as all ones.
struct Steps {
    const int* pivots;
    int first, count, is_backward;
    int *heads, *links;

    __device__ int step_at(int time) const { return is_backward ? count - 1 - time : time; }
    __device__ int target_at(int time) const { return pivots[step_at(time)] - 1; }
    __device__ int& head_of(int row) const { return heads[(unsigned)row % count]; }
    __device__ void list(int time) const { links[time] = atomicExch(&head_of(target_at(time)), time); }

    // The row from which `row` gets its contents, found by undoing the interchanges that touch it.
    __device__ int source_of(int row) const {
        for (int before = count;;) {
            const int own = row >= first && row - first < count ? step_at(row - first) : count;
            int last = own < before ? own : -1;
            for (int time = head_of(row); time >= 0; time = links[time]) {
                if (time < before && time > last && target_at(time) == row) last = time;
            }
            if (last < 0) return row;
            row = last == own ? target_at(last) : first + step_at(last), before = last;
        }
    }
};

// The steps of a block of at least as many threads. It meets.
template <int MOST> __device__ Steps list_in_block(const int* pivots, int first, int count, int is_backward) {
    __shared__ int targets[MOST], heads[MOST], links[MOST];
    const Steps steps{targets, first, count, is_backward, heads, links};
    if (threadIdx.x < count) targets[threadIdx.x] = pivots[threadIdx.x], heads[threadIdx.x] = -1;
    __syncthreads();
    if (threadIdx.x < count) steps.list(threadIdx.x);
    __syncthreads();
    return steps;
}

// The rows that can change are those of the steps, and then their targets. It is -1 for a target that is a step's row.
__device__ inline int changed_row(int entry, const int* pivots, int first, int steps) {
    if (entry < steps) return first + entry;
    const int row = entry < 2 * steps ? pivots[entry - steps] - 1 : first;
    return row >= first && row < first + steps ? -1 : row;
}

constexpr int MOST_STEPS = 512;

// A thread to each row that can change, and no more blocks than columns.
extern "C" __global__ __launch_bounds__(2 * MOST_STEPS) void swap_few_rows(int is_backward, int first, int steps,
        const int* pivots, int n, T* a, int lda) {
    constexpr int AT_ONCE = 64 / sizeof(T);
    const int row = changed_row(threadIdx.x, pivots, first, steps);
    const Steps listed = list_in_block<MOST_STEPS>(pivots, first, steps, is_backward);
    const int source = row < 0 ? row : listed.source_of(row);
    const int own_cols = (n - 1 - (int)blockIdx.x) / gridDim.x + 1;
    const Index apart = (Index)gridDim.x * lda;
    a += (Index)blockIdx.x * lda;
    for (int done = 0; done < own_cols; done += AT_ONCE, a += AT_ONCE * apart) {
        T moved[AT_ONCE];
#pragma unroll
        for (int c = 0; c < AT_ONCE; c++) {
            if (source != row && done + c < own_cols) moved[c] = a[source + c * apart];
        }
        __syncthreads();
#pragma unroll
        for (int c = 0; c < AT_ONCE; c++) {
            if (source != row && done + c < own_cols) a[row + c * apart] = moved[c];
        }
    }
}

// For many steps: their lists, and then the row and the source of each of the 2 * count entries.
extern "C" __global__ void list_swaps(Steps steps) {
    const Index time = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    if (time < steps.count) steps.list(time);
}

extern "C" __global__ void plan_swaps(Steps steps, int2* plan) {
    const Index entry = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    if (entry >= 2 * (Index)steps.count) return;
    const int row = changed_row(entry, steps.pivots, steps.first, steps.count);
    plan[entry] = {row, row < 0 ? row : steps.source_of(row)};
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
    __shared__ T l[32][32];
    const int lane = threadIdx.x % 32, other = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
    const Index j = other < start ? other : other + width;
    for (int k = threadIdx.x / 32; k < steps; k += blockDim.x / 32) {
        if (k < lane && lane < steps) l[k][lane] = a[start + lane + (Index)(start + k) * lda];
    }
    const Steps listed = list_in_block<32>(pivots, origin + start, steps, false);
    if (j >= n) return;

    T* column = a + j * lda;
    const bool has_row = lane < steps;
    const int target = has_row ? listed.target_at(lane) : 0;
    const bool has_target = target >= origin + start + steps;
    const int near_source = has_row ? listed.source_of(origin + start + lane) : 0, far_source = has_target ? listed.source_of(target) : 0;
    T near = has_row ? column[near_source - origin] : make(0);
    const T far = has_target ? column[far_source - origin] : make(0);
    __syncwarp();
    if (has_target) column[target - origin] = far;
#pragma unroll 8
    for (int k = 0; k < (j > start ? steps : 0); k++) {
        const T known = from_lane(near, k);
        if (k < lane && has_row) near = near - l[k][lane] * known;
    }
    if (has_row) column[start + lane] = near;
}
