// What memory holds. A kernel that computes in double precision can be compiled for single-precision data.
#ifndef STORED
#define STORED T
#endif
typedef STORED Stored;

// The items of a batch, or one matrix. Strides, which may be negative, turn every side, triangle and transposition
// into one case. As on the Rust side.
struct Operand {
    Stored* first;
    int row, col;
    Index item;

    __device__ Stored& operator()(int i, int j) const { return first[(Index)i * row + (Index)j * col]; }
    __device__ Operand from(Index place, int i = 0, int j = 0) const { return {&(*this)(i, j) + place * item, row, col, item}; }

    // The same, as far as the compiler knows another. It would else keep each address from a load until its store.
    __device__ Operand anew() const {
        Operand copy = *this;
        asm volatile("" : "+l"(copy.first), "+r"(copy.col));
        __builtin_assume(__isGlobal(copy.first));
        return copy;
    }
};

__device__ inline bool is_fit_pivot(Real square) { return square > 0 && isfinite(square); }
