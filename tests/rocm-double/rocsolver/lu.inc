// LU factorization and row interchanges.

// Interchanges rows `first` to `last` with their pivots, counting from 1, and backwards if `inc` is negative.
static void interchange_rows(struct matrix a, int first, int last, const int *pivots, int inc) {
    for (int step = 0; a.columns > 0 && step <= last - first; step++) {
        int row = inc > 0 ? first + step : last - step;
        int pivot = pivots[first - 1 + (row - first) * labs(inc)];
        if (pivot < 1 || pivot > a.rows) rocm_double_abort("the pivot %d of row %d is outside the matrix", pivot, row);
        for (int j = 0; j < a.columns; j++) swap_scalars(entry(a, row - 1, j), entry(a, pivot - 1, j));
    }
}

// rocSOLVER multiplies by the reciprocal of the pivot, even where that overflows.
static int factor_first_column(struct matrix a, int *pivots) {
    pivots[0] = index_of_largest((struct vector){.data = a.data, .length = a.rows, .inc = 1}) + 1;
    interchange_rows(a, 1, 1, pivots, 1);
    if (a.data[0] == 0) return 1;
    Scalar reciprocal = 1 / a.data[0];
    for (int i = 1; i < a.rows; i++) a.data[i] *= reciprocal;
    return 0;
}

// Recursive LU, which returns `info`. The host's getrf has its own rules for NaN and for tiny pivots.
static int factor(struct matrix a, int *pivots) {
    int steps = smaller(a.rows, a.columns), half = steps / 2;
    if (steps <= 1) return steps ? factor_first_column(a, pivots) : 0;
    struct matrix left = block(a, 0, 0, a.rows, half), right = block(a, 0, half, a.rows, a.columns - half);
    struct matrix top = block(right, 0, 0, half, right.columns);
    struct matrix rest = block(right, half, 0, a.rows - half, right.columns);

    int left_info = factor(left, pivots);
    interchange_rows(right, 1, half, pivots, 1);
    solve_triangle(CblasLower, CblasNoTrans, CblasUnit, left, top);
    CBLAS(gemm)(CblasColMajor, CblasNoTrans, CblasNoTrans, rest.rows, rest.columns, half, CBLAS_SCALAR(-1),
                entry(left, half, 0), a.ld, top.data, a.ld, CBLAS_SCALAR(1), rest.data, a.ld);
    int rest_info = factor(rest, pivots + half);
    for (int i = half; i < steps; i++) pivots[i] += half;
    interchange_rows(left, half + 1, steps, pivots, 1);
    return left_info || !rest_info ? left_info : half + rest_info;
}

static void run_getrf(const struct call *call) { *call->info = factor(call->a, call->pivots); }

rocblas_status ROCSOLVER(getrf)(rocblas_handle handle, int m, int n, Api *a, int lda, int *pivots, int *info) {
    struct call call = begin(handle);
    require_sizes(&call, m >= 0 && n >= 0 && lda >= m);
    call.a = map_matrix(&call, a, m, n, lda);
    call.pivots = map_array(&call, pivots, smaller(m, n), sizeof *pivots);
    call.info = map_info(&call, info);
    return submit(&call, run_getrf);
}

static void run_getrs(const struct call *call) {
    if (transposes(call->op)) {
        solve_triangle(CblasUpper, call->op, CblasNonUnit, call->a, call->b);
        solve_triangle(CblasLower, call->op, CblasUnit, call->a, call->b);
        interchange_rows(call->b, 1, call->b.rows, call->pivots, -1);
    } else {
        interchange_rows(call->b, 1, call->b.rows, call->pivots, 1);
        solve_triangle(CblasLower, call->op, CblasUnit, call->a, call->b);
        solve_triangle(CblasUpper, call->op, CblasNonUnit, call->a, call->b);
    }
}

rocblas_status ROCSOLVER(getrs)(rocblas_handle handle, rocblas_operation op, int n, int nrhs, Api *a, int lda,
                                const int *pivots, Api *b, int ldb) {
    struct call call = begin(handle);
    call.op = checked_op(&call, op);
    map_system(&call, n, nrhs, a, lda, b, ldb);
    call.pivots = map_array(&call, pivots, n, sizeof *pivots);
    return submit(&call, run_getrs);
}

static void run_laswp(const struct call *call) {
    interchange_rows(call->a, call->first_row, call->last_row, call->pivots, call->pivot_inc);
}

rocblas_status ROCSOLVER(laswp)(rocblas_handle handle, int n, Api *a, int lda, int first, int last, const int *pivots,
                                int inc) {
    struct call call = begin(handle);
    require_sizes(&call, n >= 0 && lda >= 1 && first >= 1 && last >= first && inc != 0);
    if (call.status) return call.status;
    call.first_row = first;
    call.last_row = last;
    call.pivot_inc = inc;
    call.pivots = map_array(&call, pivots, first + (last - first) * labs(inc), sizeof *pivots);
    call.a = map_matrix(&call, a, last, n, lda);
    if (!call.a.data) return call.status;
    // The call does not say how many rows there are, so a pivot may name any that the last column has room for.
    size_t room = rocm_double_room(a + (size_t)(n - 1) * lda) / sizeof *a;
    call.a.rows = n > 1 ? smaller(room, lda) : (int)room;
    return submit(&call, run_laswp);
}
