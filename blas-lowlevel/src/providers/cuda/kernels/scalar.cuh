// The scalar `T` that every kernel is written in. The compiler's options define REAL and IS_COMPLEX.

typedef REAL Real;
typedef long long Index;

// These follow the order of the Rust enums.
enum Part { FULL, LOWER, UPPER };
enum Op { NO_TRANS, TRANS, CONJ_TRANS };

#if IS_COMPLEX
// Aligned like its Rust twin, and no more: a user's buffer need not suit vector loads.
struct T {
    Real re, im;
};
__device__ inline T make(Real re, Real im = 0) { return {re, im}; }
__device__ inline Real re(T a) { return a.re; }
__device__ inline Real im(T a) { return a.im; }
__device__ inline T operator-(T a) { return {-a.re, -a.im}; }
__device__ inline T operator+(T a, T b) { return {a.re + b.re, a.im + b.im}; }
__device__ inline T operator-(T a, T b) { return {a.re - b.re, a.im - b.im}; }
__device__ inline T operator*(T a, T b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
__device__ inline T operator*(T a, Real b) { return {a.re * b, a.im * b}; }
#else
typedef Real T;
__device__ inline T make(Real re, Real = 0) { return re; }
__device__ inline Real re(T a) { return a; }
__device__ inline Real im(T) { return 0; }
#endif

__device__ inline T conj(T a) { return make(re(a), -im(a)); }
__device__ inline bool is_zero(T a) { return re(a) == 0 && im(a) == 0; }
__device__ inline bool is_finite(T a) { return isfinite(re(a)) && isfinite(im(a)); }

__device__ inline double modulus(T a) {
    const double x = re(a), y = im(a);
    return !IS_COMPLEX ? fabs(x) : x != x || y != y ? x + y : hypot(x, y);
}

// Scaled first, so that the square of a large or a small divisor does not leave the range.
__device__ inline T quotient(T a, T b) {
    const auto divided = [](T x, Real by) { return make(re(x) / by, im(x) / by); };
    if (im(b) == 0) return divided(a, re(b));
    const Real scale = fmax(fabs(re(b)), fabs(im(b)));
    const T unit = divided(b, scale);
    return divided(divided(a, scale) * conj(unit), re(unit) * re(unit) + im(unit) * im(unit));
}

// The complex form is long, and unrolled loops would repeat it.
#if IS_COMPLEX
__noinline__
#endif
__device__ T reciprocal_of(T a) { return quotient(make(1), a); }

// sum + a·b, in an order that takes only fused steps.
__device__ inline T plus_product(T sum, T a, T b) {
    return IS_COMPLEX ? sum + a * re(b) + make(-im(a), re(a)) * im(b) : sum + a * b;
}

// A real factor does not mix the two parts, so that one of them may be infinite.
__device__ inline T scaled(T factor, T a) {
    if (im(factor) != 0) return factor * a;
    return re(factor) == 1 ? a : a * re(factor);
}

__device__ inline bool in_part(int part, Index i, Index j) { return part == FULL || (part == LOWER ? i >= j : i <= j); }

constexpr unsigned ALL_LANES = 0xffffffff;

// `a` as the lane `source` has it, in this warp or in this group of `lanes`.
__device__ inline T from_lane(T a, int source, int lanes = 32) {
    return make(__shfl_sync(ALL_LANES, re(a), source, lanes), IS_COMPLEX ? __shfl_sync(ALL_LANES, im(a), source, lanes) : 0);
}

// A bit for each lane in this group of LANES for which the condition holds.
template <int LANES> __device__ inline unsigned lanes_with(bool condition) {
    return __ballot_sync(ALL_LANES, condition) >> threadIdx.x % 32 / LANES * LANES & ALL_LANES >> 32 - LANES;
}

// The order of the largest square that a block works on in shared memory. This follows `leaf_order` on the Rust side.
constexpr int LEAF = sizeof(T) == 16 ? 32 : 64;
