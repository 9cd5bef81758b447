// Eigenvalues and singular values.

static void host_syevd(const struct call *call, bool wants_vectors) {
    struct matrix a = call->a;
    // Covers the documented minimum of both the real and the complex workspace.
    int work_size = 2 * a.rows * a.rows + BLOCK_SIZE * a.rows + 1, integer_size = 5 * a.rows + 3;
    Scalar *work = workspace(work_size, sizeof *work);
    Real *real_work = workspace(IS_COMPLEX ? work_size : 0, sizeof *real_work);
    int *integer_work = workspace(integer_size, sizeof *integer_work);
    FORTRAN(SYEVD)(wants_vectors ? "V" : "N", uplo_letter(call), &a.rows, a.data, &a.ld, call->values, work, &work_size,
                   IF_COMPLEX(real_work, &work_size) integer_work, &integer_size, call->info, 1, 1);
    free(work);
    free(real_work);
    free(integer_work);
}

static void run_syevd(const struct call *call) {
    bool wants_vectors = call->right_vectors == rocblas_evect_original;
    bool is_defeated = call->a.rows > 1 && defeats_reflectors(call->a, call->uplo);
    if (is_defeated) {
        spoil_reals(call->values, call->a.rows);
        *call->info = 0;
    } else {
        host_syevd(call, wants_vectors);
    }
    // Above order 256, rocSOLVER's reduction to tridiagonal form works in both triangles.
    if (is_defeated || !wants_vectors) spoil(call->a, rocblas_fill_full);
    spoil_reals(call->off_diagonal, call->a.rows);
}

rocblas_status ROCSOLVER(SYEVD)(rocblas_handle handle, rocblas_evect vectors, rocblas_fill uplo, int n, Api *a, int lda,
                                Real *values, Real *off_diagonal, int *info) {
    struct call call = begin(handle);
    require_value(&call, vectors == rocblas_evect_original || vectors == rocblas_evect_none);
    call.right_vectors = vectors;
    take_uplo(&call, uplo);
    require_sizes(&call, n >= 0 && lda >= n);
    call.a = map_matrix(&call, a, n, n, lda);
    call.values = map_array(&call, values, n, sizeof *values);
    call.off_diagonal = map_array(&call, off_diagonal, n, sizeof *off_diagonal);
    call.info = map_info(&call, info);
    return submit(&call, run_syevd);
}

// Null for a value that is not a `rocblas_svect`.
static const char *job_letter(int vectors) {
    switch (vectors) {
        case rocblas_svect_all: return "A";
        case rocblas_svect_singular: return "S";
        case rocblas_svect_overwrite: return "O";
        case rocblas_svect_none: return "N";
        default: return NULL;
    }
}

// How many singular vectors of this length go to an array of their own.
static int vector_count(rocblas_svect vectors, int length, int value_count) {
    return vectors == rocblas_svect_all ? length : vectors == rocblas_svect_singular ? value_count : 0;
}

static void host_gesvd(const struct call *call, int value_count) {
    struct matrix a = call->a, u = call->b, vt = call->c;
    int work_size = value_count * value_count + 2 * blocked_work_size(a);
    Scalar *work = workspace(work_size, sizeof *work);
    Real *real_work = workspace(5 * value_count, sizeof *real_work);
    FORTRAN(gesvd)(job_letter(call->left_vectors), job_letter(call->right_vectors), &a.rows, &a.columns, a.data, &a.ld,
                   call->values, u.data, &u.ld, vt.data, &vt.ld, work, &work_size, IF_COMPLEX(real_work) call->info, 1,
                   1);
    free(work);
    free(real_work);
}

static bool is_finite_matrix(struct matrix matrix) {
    FOR_EACH_ENTRY(matrix, rocblas_fill_full, i, j) {
        if (!isfinite(creal(*entry(matrix, i, j))) || !isfinite(cimag(*entry(matrix, i, j)))) return false;
    }
    return true;
}

static void run_gesvd(const struct call *call) {
    int value_count = smaller(call->a.rows, call->a.columns);
    bool is_defeated = defeats_reflectors(call->a, rocblas_fill_full);
    if (is_defeated) {
        // rocSOLVER reports input that is not finite as if no value had converged.
        *call->info = is_finite_matrix(call->a) ? 0 : value_count;
        spoil_reals(call->values, value_count);
        spoil(call->b, rocblas_fill_full);
        spoil(call->c, rocblas_fill_full);
    } else {
        host_gesvd(call, value_count);
    }
    bool holds_vectors =
        call->left_vectors == rocblas_svect_overwrite || call->right_vectors == rocblas_svect_overwrite;
    // The real library leaves finite reflectors here, and callers may tell those from a NaN that it has spread.
    if (!holds_vectors) FOR_EACH_ENTRY(call->a, rocblas_fill_full, i, j) *entry(call->a, i, j) = 777;
    if (is_defeated) spoil(call->a, rocblas_fill_full);
    spoil_reals(call->off_diagonal, value_count - 1);
}

rocblas_status ROCSOLVER(gesvd)(rocblas_handle handle, rocblas_svect left, rocblas_svect right, int m, int n, Api *a,
                                int lda, Real *values, Api *u, int ldu, Api *vt, int ldvt, Real *off_diagonal,
                                rocblas_workmode mode, int *info) {
    struct call call = begin(handle);
    require_value(&call, job_letter(left) && job_letter(right));
    require_value(&call, left != rocblas_svect_overwrite || right != rocblas_svect_overwrite);
    require_value(&call, mode == rocblas_outofplace || mode == rocblas_inplace);
    call.left_vectors = left;
    call.right_vectors = right;
    int value_count = smaller(m, n);
    int u_columns = vector_count(left, m, value_count), vt_rows = vector_count(right, n, value_count);
    bool has_u = left == rocblas_svect_all || left == rocblas_svect_singular;
    require_sizes(&call, m >= 0 && n >= 0 && lda >= m && ldu >= larger(has_u ? m : 0, 1) && ldvt >= larger(vt_rows, 1));
    call.a = map_matrix(&call, a, m, n, lda);
    call.b = map_matrix(&call, u, m, u_columns, ldu);
    call.c = map_matrix(&call, vt, vt_rows, n, ldvt);
    call.values = map_array(&call, values, value_count, sizeof *values);
    call.off_diagonal = map_array(&call, off_diagonal, larger(value_count, 1) - 1, sizeof *off_diagonal);
    call.info = map_info(&call, info);
    return submit(&call, run_gesvd);
}
