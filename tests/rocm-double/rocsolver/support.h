// What the routines of the rocSOLVER double share.
#pragma once

#include "call.h"

// Enough columns of workspace for LAPACK's blocked algorithms.
enum { BLOCK_SIZE = 64 };

static int *map_info(struct call *call, int *info) { return map_array(call, info, 1, sizeof *info); }

static const char *uplo_letter(const struct call *call) { return call->uplo == rocblas_fill_upper ? "U" : "L"; }

// Twice what is asked for, because some of OpenBLAS's kernels load one stride past the end of an operand.
static void *workspace(size_t count, size_t element_size) { return rocm_double_allocate(2 * count * element_size); }

static struct matrix block(struct matrix matrix, int row, int column, int rows, int columns) {
    return (struct matrix){entry(matrix, row, column), rows, columns, matrix.ld};
}

static void solve_triangle(int uplo, int op, int diag, struct matrix triangle, struct matrix b) {
    CBLAS(trsm)(CblasColMajor, CblasLeft, uplo, op, diag, b.rows, b.columns, CBLAS_SCALAR(1), triangle.data,
                triangle.ld, b.data, b.ld);
}

// The operands of a solve with the factors in A.
static void map_system(struct call *call, int n, int nrhs, Api *a, int lda, Api *b, int ldb) {
    require_sizes(call, n >= 0 && nrhs >= 0 && lda >= n && ldb >= n);
    call->a = map_matrix(call, a, n, n, lda);
    call->b = map_matrix(call, b, n, nrhs, ldb);
}

// NaN marks what the real library leaves undefined or gets wrong, so that no test can pass by relying on it.
static void spoil(struct matrix matrix, int part) { FOR_EACH_ENTRY(matrix, part, i, j) *entry(matrix, i, j) = NAN; }

static void spoil_reals(Real *values, int count) {
    for (int i = 0; i < count; i++) values[i] = NAN;
}

// rocSOLVER forms each Householder reflector from a plain sum of squares, and no driver scales its input first.
// This holds when such a sum over the entries is not finite, or when even the largest square is below the normal range.
static bool defeats_reflectors(struct matrix matrix, int part) {
    Real sum = 0, largest = 0;
    FOR_EACH_ENTRY(matrix, part, i, j) {
        // Of the diagonal of a Hermitian matrix, only the real part is read.
        Scalar value = part != rocblas_fill_full && i == j ? creal(*entry(matrix, i, j)) : *entry(matrix, i, j);
        sum += creal(value * conjugate(value));
        largest = fmax(largest, magnitude(value));
    }
    return !isfinite(sum) || (largest != 0 && largest * largest < REAL_MIN);
}
