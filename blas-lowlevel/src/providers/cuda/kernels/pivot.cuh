// The search for a pivot among the rows that the lanes of a warp hold.

constexpr int NOWHERE = 0x7fffffff;
typedef unsigned long long Word;

// A row that offers itself as the pivot's.
template <int WIDTH> struct __align__(16) Offer {
    Word size, place;
    T row[WIDTH];
};

// The bits of a size are in the order of sizes.
__device__ inline Word size_of(T a) { return __double_as_longlong(fabs((double)re(a)) + fabs((double)im(a))); }
__device__ inline bool is_normal(Word size) { return size >= size_of(make(sizeof(Real) == 4 ? 1.1754944e-38 : 2.3e-308)); }

template <int LANES> __device__ inline unsigned largest_among(unsigned value) {
#if __CUDA_ARCH__ >= 800
    if (LANES == 32) return __reduce_max_sync(ALL_LANES, value);
#endif
    for (int away = LANES / 2; away > 0; away /= 2) value = max(value, __shfl_xor_sync(ALL_LANES, value, away));
    return value;
}

// In each group of LANES, the one with the largest size, and among equals with the first place.
template <int LANES = 32> __device__ inline int best_lane(Word size, int place) {
    bool is_in = (unsigned)(size >> 32) == largest_among<LANES>(size >> 32);
    unsigned lanes = lanes_with<LANES>(is_in);
    if (LANES == 32 ? lanes & (lanes - 1) : __any_sync(ALL_LANES, lanes & (lanes - 1))) {
        is_in &= (unsigned)size == largest_among<LANES>(is_in ? (unsigned)size : 0);
        is_in &= ~place == largest_among<LANES>(is_in ? ~place : 0);
        lanes = lanes_with<LANES>(is_in);
    }
    return __ffs(lanes) - 1;
}

template <int WIDTH> __device__ inline const Offer<WIDTH>* best_of(const Offer<WIDTH>* offers, int count) {
    const int lane = threadIdx.x % 32;
    return offers + best_lane(lane < count ? offers[lane].size : 0, lane < count ? offers[lane].place : NOWHERE);
}
