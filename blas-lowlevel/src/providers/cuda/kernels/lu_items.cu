// LU with partial pivoting of each item of a batch, a row to a thread.
//
// An item that fits in a warp has WIDTH lanes. A larger one has a block, and goes through its registers in panels of
// WIDTH columns. Rows keep count of their places, and move there only at the end.

constexpr int THREADS = 128;

template <int WIDTH, int MOST_THREADS> __device__ void factor(int n, int count, Operand all, int* pivots, int pivots_apart,
        int* statuses) {
    constexpr bool HAS_BLOCK = MOST_THREADS > THREADS;
    constexpr int LANES = HAS_BLOCK ? 32 : WIDTH;
    // Two of each, since a thread may be a step ahead.
    __shared__ Offer<WIDTH> offers[2][MOST_THREADS / LANES];
    const int i = HAS_BLOCK ? threadIdx.x : threadIdx.x % LANES, group = threadIdx.x / LANES;
    const Index item = HAS_BLOCK ? blockIdx.x : ((Index)blockIdx.x * THREADS + threadIdx.x) / LANES;
    const bool is_there = item < count && i < n;
    const Operand a = all.from(item);
    const auto meet = [] { HAS_BLOCK ? __syncthreads() : __syncwarp(); };
    int place = i, own_pivot = 0, status = 0;
    bool all_finite = true;
    T row[WIDTH];
    const auto load = [&](int left) {
        const Operand own = a.from(0, i, left).anew();
#pragma unroll
        for (int c = 0; c < WIDTH; c++) row[c] = is_there && left + c < n ? own(0, c) : make(0);
    };
    const auto store = [&](int left, int to) {
        const Operand own = a.from(0, to, left).anew();
#pragma unroll
        for (int c = 0; c < WIDTH; c++) {
            if (is_there && left + c < n) own(0, c) = row[c], all_finite &= is_finite(row[c]);
        }
    };
    const auto offer_from = [&](int first, Offer<WIDTH>& offer) {
#pragma unroll
        for (int c = 0; c < WIDTH; c++) {
            if (c >= first) offer.row[c] = row[c];
        }
    };
    const auto subtract_from = [&](int first, T multiplier, const Offer<WIDTH>& offer) {
#pragma unroll
        for (int c = 0; c < WIDTH; c++) {
            if (c >= first) row[c] = plus_product(row[c], -multiplier, offer.row[c]);
        }
    };

    int left = 0;
    for (;; left += WIDTH) {
        load(left);
        // The panel catches up with the steps so far.
        for (int first = 0; HAS_BLOCK && first < left; first += 4) {
            T multipliers[4];
#pragma unroll
            for (int k = 0; k < 4; k++) multipliers[k] = is_there && place > first + k ? a(i, first + k) : make(0);
#pragma unroll
            for (int k = 0; k < 4; k++) {
                if (place == first + k) offer_from(0, offers[k % 2][0]);
                meet();
                if (place > first + k) subtract_from(0, multipliers[k], offers[k % 2][0]);
            }
        }
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            const int step = left + k;
            if (step >= n) break;
            const Word size = place >= step ? size_of(row[k]) : 0;
            const int bid = place >= step && i < n ? place : NOWHERE;
            Offer<WIDTH>& offer = offers[k % 2][group];
            if (threadIdx.x % LANES == best_lane<LANES>(i < n ? size : 0, bid)) {
                offer.size = i < n ? size : 0, offer.place = bid;
                offer_from(k, offer);
            }
            meet();
            const Offer<WIDTH>& best = HAS_BLOCK ? *best_of(offers[k % 2], blockDim.x / 32) : offer;
            const int pivot = best.place;
            if (i == step) own_pivot = pivot + 1;
            if (best.size == 0 && status == 0) status = step + 1;
            place = place == pivot ? step : place == step ? pivot : place;
            // The reciprocal of a subnormal number may overflow.
            const Real boost = is_normal(best.size) ? 1 : 0x1p60;
            const T reciprocal = reciprocal_of(best.size == 0 ? make(1) : best.row[k] * boost);
            if (place > step) subtract_from(k + 1, row[k] = row[k] * boost * reciprocal, best);
        }
        if (!HAS_BLOCK || left + WIDTH >= n) break;
        store(left, i);
    }
    store(left, place);
    for (; left > 0; left -= WIDTH) {
        load(left - WIDTH);
        meet();
        store(left - WIDTH, place);
    }
    const bool any_not_finite = HAS_BLOCK ? __syncthreads_or(!all_finite) : lanes_with<LANES>(!all_finite);
    if (is_there) pivots[item * pivots_apart + i] = own_pivot;
    if (is_there && i == 0) statuses[item] = any_not_finite ? -1 : status;
}

#define FACTOR_ITEMS(name, width, threads)                                                                             \
    extern "C" __global__ __launch_bounds__(threads) void name(int n, int count, Operand a, int* pivots,               \
            int pivots_apart, int* statuses) {                                                                         \
        factor<width, threads>(n, count, {a.first, 1, a.col, a.item}, pivots, pivots_apart, statuses);                 \
    }

FACTOR_ITEMS(factor_items_4, 4, THREADS)
FACTOR_ITEMS(factor_items_8, 8, THREADS)
FACTOR_ITEMS(factor_items_16, 16, THREADS)
FACTOR_ITEMS(factor_items_32, 32, THREADS)
FACTOR_ITEMS(factor_items, LEAF / 2, 512)
FACTOR_ITEMS(factor_large_items, LEAF / 4, 1024)

// A thread to each column of each item.
extern "C" __global__ void swap_item_rows(int is_backward, int n, int sides, int count, const int* __restrict__ pivots,
        int pivots_apart, Operand all) {
    const Index column = (Index)blockIdx.x * blockDim.x + threadIdx.x, item = column / sides;
    if (item >= count) return;
    const Operand b = all.from(item, 0, column % sides);
    for (int done = 0; done < n; done++) {
        const int step = is_backward ? n - 1 - done : done, other = pivots[item * pivots_apart + step] - 1;
        const T held = b(step, 0);
        b(step, 0) = b(other, 0), b(other, 0) = held;
    }
}
