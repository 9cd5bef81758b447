// The matrix routines of rocBLAS that BLAS lacks.

// A term with a coefficient of zero is not read. One with a coefficient of one is still multiplied, which turns a
// complex infinity into NaN.
static Scalar scaled_entry(Scalar coefficient, int op, struct matrix matrix, int row, int column) {
    if (coefficient == 0) return 0;
    Scalar value = transposes(op) ? *entry(matrix, column, row) : *entry(matrix, row, column);
    return coefficient * (op == rocblas_operation_conjugate_transpose ? conjugate(value) : value);
}

static void run_geam(const struct call *call) {
    Scalar alpha = value_of(call->alpha), beta = value_of(call->beta);
    FOR_EACH_ENTRY(call->c, rocblas_fill_full, i, j) {
        Scalar from_a = scaled_entry(alpha, call->op, call->a, i, j);
        *entry(call->c, i, j) = beta == 0 ? from_a : from_a + scaled_entry(beta, call->op_b, call->b, i, j);
    }
}

rocblas_status ROCBLAS(geam)(rocblas_handle handle, rocblas_operation op_a, rocblas_operation op_b, int m, int n,
                             const Api *alpha, const Api *a, int lda, const Api *beta, const Api *b, int ldb, Api *c,
                             int ldc) {
    struct call call = begin(handle);
    call.op = checked_op(&call, op_a);
    call.op_b = checked_op(&call, op_b);
    require_sizes(&call, m >= 0 && n >= 0);
    require_sizes(&call, lda >= stored_rows(op_a, m, n) && ldb >= stored_rows(op_b, m, n) && ldc >= m);
    require_sizes(&call, a != c || (lda == ldc && !transposes(op_a)));
    require_sizes(&call, b != c || (ldb == ldc && !transposes(op_b)));
    if (m == 0 || n == 0) return call.status;
    call.alpha = COEFFICIENT(&call, alpha);
    call.beta = COEFFICIENT(&call, beta);
    call.a = map_operand(&call, call.alpha, op_a, a, m, n, lda);
    call.b = map_operand(&call, call.beta, op_b, b, m, n, ldb);
    call.c = map_matrix(&call, c, m, n, ldc);
    return submit(&call, run_geam);
}

static void run_dgmm(const struct call *call) {
    FOR_EACH_ENTRY(call->c, rocblas_fill_full, i, j) {
        *entry(call->c, i, j) = *entry(call->a, i, j) * *element(call->x, call->side == rocblas_side_left ? i : j);
    }
}

rocblas_status ROCBLAS(dgmm)(rocblas_handle handle, rocblas_side side, int m, int n, const Api *a, int lda,
                             const Api *x, int incx, Api *c, int ldc) {
    struct call call = begin(handle);
    take_side(&call, side);
    require_sizes(&call, m >= 0 && n >= 0 && lda >= m && ldc >= m);
    if (m == 0 || n == 0) return call.status;
    call.a = map_matrix(&call, a, m, n, lda);
    call.x = map_vector(&call, x, side == rocblas_side_left ? m : n, incx);
    call.c = map_matrix(&call, c, m, n, ldc);
    return submit(&call, run_dgmm);
}
