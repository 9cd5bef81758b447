// Inverts each diagonal block of a lower triangle in place, a column to a thread, and fills `probe` with a fixed vector
// that has no pattern.
extern "C" __global__ __launch_bounds__(LEAF) void invert_leaves(int n, T* a, int lda, T* probe) {
    // The triangle, and over the diagonal its inverse, transposed.
    __shared__ T both[LEAF][LEAF + 1];
    const int t = threadIdx.x, top = blockIdx.x * LEAF, order = min(LEAF, n - top);
    a += top * (lda + (Index)1);
#pragma unroll 16
    for (int k = 0; k < LEAF; k++) both[t][k] = t < order && k <= t ? a[t + k * (Index)lda] : make(t == k);
    const T reciprocal = both[t][t] = quotient(make(1), both[t][t]);
    __syncthreads();
    for (int i = 1; i < order; i++) {
        T sum = make(0);
#pragma unroll 8
        for (int k = t; k < i; k++) sum = sum + both[i][k] * both[t][k];
        if (i > t) both[t][i] = -(sum * both[i][i]);
    }
    __syncthreads();
    if (t >= order) return;
    for (int k = 0; k < t; k++) a[t + k * (Index)lda] = both[k][t];
    a[t + t * (Index)lda] = reciprocal;
    const unsigned bits = (top + t + 1) * 2654435761u;
    probe[top + t] = make((int)((bits ^ bits >> 15) * 2246822519u) / (Real)2147483648.0);
}
