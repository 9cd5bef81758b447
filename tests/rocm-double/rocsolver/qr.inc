// QR factorization. The scalar factors of the reflectors, tau, are the vector x of a call.

static int blocked_work_size(struct matrix matrix) {
    return (larger(matrix.rows, matrix.columns) + BLOCK_SIZE + 1) * BLOCK_SIZE;
}

// Declares input that rocSOLVER overwrites while it runs and restores at the end.
static void borrow(struct call *call, const Api *start, size_t stride, int count) {
    struct region region = scalar_runs(start, 1, stride, count);
    region.is_borrowed = true;
    map_region(call, region);
}

static void run_geqrf(const struct call *call) {
    struct matrix a = call->a;
    bool is_defeated = false;
    for (int j = 0; j < a.columns; j++) is_defeated |= defeats_reflectors(block(a, 0, j, a.rows, 1), rocblas_fill_full);
    if (is_defeated) {
        spoil(a, rocblas_fill_full);
        for (int i = 0; i < call->x.length; i++) call->x.data[i] = NAN;
        return;
    }
    int work_size = blocked_work_size(a), info;
    Scalar *work = workspace(work_size, sizeof *work);
    FORTRAN(geqrf)(&a.rows, &a.columns, a.data, &a.ld, call->x.data, work, &work_size, &info);
    free(work);
}

rocblas_status ROCSOLVER(geqrf)(rocblas_handle handle, int m, int n, Api *a, int lda, Api *tau) {
    struct call call = begin(handle);
    require_sizes(&call, m >= 0 && n >= 0 && lda >= m);
    call.a = map_matrix(&call, a, m, n, lda);
    call.x = map_vector(&call, tau, smaller(m, n), 1);
    return submit(&call, run_geqrf);
}

static void run_orgqr(const struct call *call) {
    struct matrix a = call->a;
    int work_size = blocked_work_size(a), info;
    Scalar *work = workspace(work_size, sizeof *work);
    FORTRAN(ORGQR)(&a.rows, &a.columns, &call->x.length, a.data, &a.ld, call->x.data, work, &work_size, &info);
    free(work);
}

rocblas_status ROCSOLVER(ORGQR)(rocblas_handle handle, int m, int n, int k, Api *a, int lda, Api *tau) {
    struct call call = begin(handle);
    require_sizes(&call, 0 <= k && k <= n && n <= m && lda >= m);
    call.a = map_matrix(&call, a, m, n, lda);
    call.x = map_vector(&call, tau, k, 1);
    borrow(&call, tau, 1, k);
    return submit(&call, run_orgqr);
}

static void run_ormqr(const struct call *call) {
    struct matrix a = call->a, c = call->c;
    const char *side = call->side == rocblas_side_left ? "L" : "R";
    const char *op = transposes(call->op) ? REAL_OR_COMPLEX("T", "C") : "N";
    int work_size = blocked_work_size(c), info;
    Scalar *work = workspace(work_size, sizeof *work);
    FORTRAN(ORMQR)(side, op, &c.rows, &c.columns, &a.columns, a.data, &a.ld, call->x.data, c.data, &c.ld, work,
                   &work_size, &info, 1, 1);
    free(work);
}

rocblas_status ROCSOLVER(ORMQR)(rocblas_handle handle, rocblas_side side, rocblas_operation op, int m, int n, int k,
                                Api *a, int lda, Api *tau, Api *c, int ldc) {
    struct call call = begin(handle);
    take_side(&call, side);
    call.op = checked_op(&call, op);
    require_value(&call, op != REAL_OR_COMPLEX(rocblas_operation_conjugate_transpose, rocblas_operation_transpose));
    int order = side == rocblas_side_left ? m : n;
    require_sizes(&call, m >= 0 && n >= 0 && 0 <= k && k <= order && lda >= order && ldc >= m);
    call.a = map_matrix(&call, a, order, k, lda);
    call.x = map_vector(&call, tau, k, 1);
    call.c = map_matrix(&call, c, m, n, ldc);
    if (m == 0 || n == 0) return call.status;
    borrow(&call, tau, 1, k);
    borrow(&call, a, (size_t)lda + 1, k);
    return submit(&call, run_ormqr);
}
