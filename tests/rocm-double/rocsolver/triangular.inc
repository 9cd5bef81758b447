// Cholesky's factorization and the routines on one triangle. None of them touches the other triangle.

static struct call begin_on_triangle(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, int n, Api *a,
                                     int lda) {
    struct call call = begin(handle);
    take_uplo(&call, uplo);
    take_diag(&call, diag);
    require_sizes(&call, n >= 0 && lda >= n);
    call.a = map_matrix(&call, a, n, n, lda);
    return call;
}

// rocSOLVER's general path fails a pivot only if it is at most zero, so NaN and infinity pass. It then goes on with
// the rest of the matrix either way.
static void run_potrf(const struct call *call) {
    struct matrix a = call->a;
    FORTRAN(potrf)(uplo_letter(call), &a.rows, a.data, &a.ld, call->info, 1);
    int failed = *call->info;
    if (failed == 0) return;
    spoil(block(a, failed, failed, a.rows - failed, a.rows - failed), call->uplo);
    if (isnan(creal(*entry(a, failed - 1, failed - 1)))) *call->info = 0;
}

rocblas_status ROCSOLVER(potrf)(rocblas_handle handle, rocblas_fill uplo, int n, Api *a, int lda, int *info) {
    struct call call = begin_on_triangle(handle, uplo, rocblas_diagonal_non_unit, n, a, lda);
    call.info = map_info(&call, info);
    return submit(&call, run_potrf);
}

static void run_potrs(const struct call *call) {
    bool is_lower = call->uplo == rocblas_fill_lower;
    solve_triangle(call->uplo, is_lower ? CblasNoTrans : CblasConjTrans, CblasNonUnit, call->a, call->b);
    solve_triangle(call->uplo, is_lower ? CblasConjTrans : CblasNoTrans, CblasNonUnit, call->a, call->b);
}

rocblas_status ROCSOLVER(potrs)(rocblas_handle handle, rocblas_fill uplo, int n, int nrhs, Api *a, int lda, Api *b,
                                int ldb) {
    struct call call = begin(handle);
    take_uplo(&call, uplo);
    map_system(&call, n, nrhs, a, lda, b, ldb);
    return submit(&call, run_potrs);
}

// A singular triangle stays as it was.
static void run_trtri(const struct call *call) {
    struct matrix a = call->a;
    bool is_unit = call->diag == rocblas_diagonal_unit;
    for (int i = 0; !is_unit && i < a.rows; i++) {
        if (*entry(a, i, i) != 0) continue;
        *call->info = i + 1;
        return;
    }
    FORTRAN(trtri)(uplo_letter(call), is_unit ? "U" : "N", &a.rows, a.data, &a.ld, call->info, 1, 1);
}

rocblas_status ROCSOLVER(trtri)(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, int n, Api *a, int lda,
                                int *info) {
    struct call call = begin_on_triangle(handle, uplo, diag, n, a, lda);
    call.info = map_info(&call, info);
    return submit(&call, run_trtri);
}

// rocSOLVER forms a full triangular product. LAPACK's lauum would ignore the imaginary part of the diagonal.
static void run_lauum(const struct call *call) {
    struct matrix a = call->a;
    struct matrix product = {workspace((size_t)a.rows * a.rows, sizeof(Scalar)), a.rows, a.rows, larger(a.rows, 1)};
    FOR_EACH_ENTRY(a, call->uplo, i, j) *entry(product, i, j) = *entry(a, i, j);
    CBLAS(trmm)(CblasColMajor, call->uplo == rocblas_fill_upper ? CblasRight : CblasLeft, call->uplo, CblasConjTrans,
                CblasNonUnit, a.rows, a.rows, CBLAS_SCALAR(1), a.data, a.ld, product.data, product.ld);
    FOR_EACH_ENTRY(a, call->uplo, i, j) *entry(a, i, j) = *entry(product, i, j);
    free(product.data);
}

rocblas_status ROCSOLVER(lauum)(rocblas_handle handle, rocblas_fill uplo, int n, Api *a, int lda) {
    struct call call = begin_on_triangle(handle, uplo, rocblas_diagonal_non_unit, n, a, lda);
    return submit(&call, run_lauum);
}

static void run_potri(const struct call *call) {
    run_trtri(call);
    if (*call->info == 0) run_lauum(call);
}

rocblas_status ROCSOLVER(potri)(rocblas_handle handle, rocblas_fill uplo, int n, Api *a, int lda, int *info) {
    struct call call = begin_on_triangle(handle, uplo, rocblas_diagonal_non_unit, n, a, lda);
    call.info = map_info(&call, info);
    return submit(&call, run_potri);
}
