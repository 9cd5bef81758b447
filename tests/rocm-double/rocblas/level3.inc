// Routines on matrices.

// The rows that are stored of a matrix whose `op` is `rows` by `columns`.
static int stored_rows(int op, int rows, int columns) { return transposes(op) ? columns : rows; }

static struct matrix map_operand(struct call *call, struct coefficient coefficient, int op, const Api *start, int rows,
                                 int columns, int ld) {
    return map_scaled_matrix(call, coefficient, start, stored_rows(op, rows, columns), stored_rows(op, columns, rows),
                             ld);
}

static int inner_size(const struct call *call) { return transposes(call->op) ? call->a.rows : call->a.columns; }

// Scales a part of C, without reading it if beta is zero, and says whether there is a product to add.
static bool prepare_c(const struct call *call, int part) {
    Scalar beta = value_of(call->beta);
    if (beta != 1) {
        FOR_EACH_ENTRY(call->c, part, i, j) *entry(call->c, i, j) = beta == 0 ? 0 : beta * *entry(call->c, i, j);
    }
    return value_of(call->alpha) != 0 && call->a.data;
}

static void run_gemm(const struct call *call) {
    if (!prepare_c(call, rocblas_fill_full)) return;
    CBLAS(gemm)(CblasColMajor, call->op, call->op_b, call->c.rows, call->c.columns, inner_size(call),
                CBLAS_SCALAR(value_of(call->alpha)), call->a.data, call->a.ld, call->b.data, call->b.ld,
                CBLAS_SCALAR(1), call->c.data, call->c.ld);
}

rocblas_status ROCBLAS(gemm)(rocblas_handle handle, rocblas_operation op_a, rocblas_operation op_b, int m, int n, int k,
                             const Api *alpha, const Api *a, int lda, const Api *b, int ldb, const Api *beta, Api *c,
                             int ldc) {
    struct call call = begin(handle);
    call.op = checked_op(&call, op_a);
    call.op_b = checked_op(&call, op_b);
    require_sizes(&call, m >= 0 && n >= 0 && k >= 0);
    require_sizes(&call, lda >= stored_rows(op_a, m, k) && ldb >= stored_rows(op_b, k, n) && ldc >= m);
    if (m == 0 || n == 0) return call.status;
    call.alpha = COEFFICIENT(&call, alpha);
    call.beta = COEFFICIENT(&call, beta);
    call.a = map_operand(&call, call.alpha, op_a, a, m, k, lda);
    call.b = map_operand(&call, call.alpha, op_b, b, k, n, ldb);
    call.c = map_matrix(&call, c, m, n, ldc);
    return submit(&call, run_gemm);
}

// The operands of a square A on one side of an m by n matrix B, with the result in C. Says whether there is work.
static bool map_sided(struct call *call, int m, int n, const Api *alpha, const Api *a, int lda, const Api *b, int ldb,
                      Api *c, int ldc) {
    int order = call->side == rocblas_side_left ? m : n;
    require_sizes(call, m >= 0 && n >= 0 && lda >= order && ldb >= m && ldc >= m);
    if (m == 0 || n == 0) return false;
    call->alpha = COEFFICIENT(call, alpha);
    call->a = map_scaled_matrix(call, call->alpha, a, order, order, lda);
    call->b = map_scaled_matrix(call, call->alpha, b, m, n, ldb);
    call->c = map_matrix(call, c, m, n, ldc);
    return true;
}

static void run_symm(const struct call *call) {
    if (!prepare_c(call, rocblas_fill_full)) return;
    REAL_OR_COMPLEX(CBLAS(symm), (call->conjugates ? CBLAS(hemm) : CBLAS(symm)))(
        CblasColMajor, call->side, call->uplo, call->c.rows, call->c.columns, CBLAS_SCALAR(value_of(call->alpha)),
        call->a.data, call->a.ld, call->b.data, call->b.ld, CBLAS_SCALAR(1), call->c.data, call->c.ld);
}

static rocblas_status symm(rocblas_handle handle, bool conjugates, rocblas_side side, rocblas_fill uplo, int m, int n,
                           const Api *alpha, const Api *a, int lda, const Api *b, int ldb, const Api *beta, Api *c,
                           int ldc) {
    struct call call = begin(handle);
    call.conjugates = conjugates;
    take_side(&call, side);
    take_uplo(&call, uplo);
    if (!map_sided(&call, m, n, alpha, a, lda, b, ldb, c, ldc)) return call.status;
    call.beta = COEFFICIENT(&call, beta);
    return submit(&call, run_symm);
}

rocblas_status ROCBLAS(symm)(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, int m, int n,
                             const Api *alpha, const Api *a, int lda, const Api *b, int ldb, const Api *beta, Api *c,
                             int ldc) {
    return symm(handle, false, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
}

#if IS_COMPLEX
rocblas_status ROCBLAS(hemm)(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, int m, int n,
                             const Api *alpha, const Api *a, int lda, const Api *b, int ldb, const Api *beta, Api *c,
                             int ldc) {
    return symm(handle, true, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
}
#endif

// A rank-k update passes its one factor as both A and B. A Hermitian update has a real beta.
static rocblas_status update_triangle(rocblas_handle handle, void (*run)(const struct call *), bool conjugates,
                                      rocblas_fill uplo, rocblas_operation op, int n, int k, const void *alpha,
                                      size_t alpha_size, const Api *a, int lda, const Api *b, int ldb, const void *beta,
                                      Api *c, int ldc) {
    struct call call = begin(handle);
    take_uplo(&call, uplo);
    call.op = checked_op(&call, op);
    rocblas_operation unsupported = conjugates ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose;
    require_value(&call, !IS_COMPLEX || op != unsupported);
    require_sizes(&call, n >= 0 && k >= 0 && smaller(lda, ldb) >= stored_rows(op, n, k) && ldc >= n);
    if (n == 0) return call.status;
    call.alpha = take_coefficient(&call, alpha, alpha_size);
    call.beta = take_coefficient(&call, beta, conjugates ? sizeof(Real) : sizeof(Api));
    call.a = map_operand(&call, call.alpha, op, a, n, k, lda);
    call.b = map_operand(&call, call.alpha, op, b, n, k, ldb);
    call.c = map_matrix(&call, c, n, n, ldc);
    return submit(&call, run);
}

static void run_syrk(const struct call *call) {
    if (!prepare_c(call, call->uplo)) return;
    CBLAS(syrk)(CblasColMajor, call->uplo, call->op, call->c.rows, inner_size(call),
                CBLAS_SCALAR(value_of(call->alpha)), call->a.data, call->a.ld, CBLAS_SCALAR(1), call->c.data,
                call->c.ld);
}

rocblas_status ROCBLAS(syrk)(rocblas_handle handle, rocblas_fill uplo, rocblas_operation op, int n, int k,
                             const Api *alpha, const Api *a, int lda, const Api *beta, Api *c, int ldc) {
    return update_triangle(handle, run_syrk, false, uplo, op, n, k, alpha, sizeof *alpha, a, lda, a, lda, beta, c, ldc);
}

static void run_syr2k(const struct call *call) {
    if (!prepare_c(call, call->uplo)) return;
    CBLAS(syr2k)(CblasColMajor, call->uplo, call->op, call->c.rows, inner_size(call),
                 CBLAS_SCALAR(value_of(call->alpha)), call->a.data, call->a.ld, call->b.data, call->b.ld,
                 CBLAS_SCALAR(1), call->c.data, call->c.ld);
}

rocblas_status ROCBLAS(syr2k)(rocblas_handle handle, rocblas_fill uplo, rocblas_operation op, int n, int k,
                              const Api *alpha, const Api *a, int lda, const Api *b, int ldb, const Api *beta, Api *c,
                              int ldc) {
    return update_triangle(handle, run_syr2k, false, uplo, op, n, k, alpha, sizeof *alpha, a, lda, b, ldb, beta, c,
                           ldc);
}

#if IS_COMPLEX
// The diagonal of a Hermitian C counts as real, unless the call has nothing at all to do.
static bool prepare_hermitian_c(const struct call *call) {
    if (value_of(call->beta) == 1 && (value_of(call->alpha) == 0 || !call->a.data)) return false;
    for (int i = 0; i < call->c.rows; i++) *entry(call->c, i, i) = creal(*entry(call->c, i, i));
    return prepare_c(call, call->uplo);
}

static void run_herk(const struct call *call) {
    if (!prepare_hermitian_c(call)) return;
    CBLAS(herk)(CblasColMajor, call->uplo, call->op, call->c.rows, inner_size(call), creal(value_of(call->alpha)),
                call->a.data, call->a.ld, 1, call->c.data, call->c.ld);
}

rocblas_status ROCBLAS(herk)(rocblas_handle handle, rocblas_fill uplo, rocblas_operation op, int n, int k,
                             const Real *alpha, const Api *a, int lda, const Real *beta, Api *c, int ldc) {
    return update_triangle(handle, run_herk, true, uplo, op, n, k, alpha, sizeof *alpha, a, lda, a, lda, beta, c, ldc);
}

static void run_her2k(const struct call *call) {
    if (!prepare_hermitian_c(call)) return;
    CBLAS(her2k)(CblasColMajor, call->uplo, call->op, call->c.rows, inner_size(call),
                 CBLAS_SCALAR(value_of(call->alpha)), call->a.data, call->a.ld, call->b.data, call->b.ld, 1,
                 call->c.data, call->c.ld);
}

rocblas_status ROCBLAS(her2k)(rocblas_handle handle, rocblas_fill uplo, rocblas_operation op, int n, int k,
                              const Api *alpha, const Api *a, int lda, const Api *b, int ldb, const Real *beta, Api *c,
                              int ldc) {
    return update_triangle(handle, run_her2k, true, uplo, op, n, k, alpha, sizeof *alpha, a, lda, b, ldb, beta, c, ldc);
}
#endif

static rocblas_status triangle_on_matrix(rocblas_handle handle, void (*run)(const struct call *), rocblas_side side,
                                         rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag, int m, int n,
                                         const Api *alpha, const Api *a, int lda, const Api *b, int ldb, Api *c,
                                         int ldc) {
    struct call call = begin(handle);
    take_side(&call, side);
    take_uplo(&call, uplo);
    call.op = checked_op(&call, op);
    take_diag(&call, diag);
    if (!map_sided(&call, m, n, alpha, a, lda, b, ldb, c, ldc)) return call.status;
    require_value(&call, b != c || ldb == ldc);
    return submit(&call, run);
}

// The host's trmm and trsm work in place, so B goes to C first.
static void apply_triangle(const struct call *call, __typeof__(CBLAS(trmm)) *routine) {
    Scalar alpha = value_of(call->alpha);
    FOR_EACH_ENTRY(call->c, rocblas_fill_full, i, j) *entry(call->c, i, j) = alpha == 0 ? 0 : *entry(call->b, i, j);
    if (alpha == 0) return;
    routine(CblasColMajor, call->side, call->uplo, call->op, call->diag, call->c.rows, call->c.columns,
            CBLAS_SCALAR(alpha), call->a.data, call->a.ld, call->c.data, call->c.ld);
}

static void run_trmm(const struct call *call) { apply_triangle(call, CBLAS(trmm)); }

rocblas_status ROCBLAS(trmm)(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation op,
                             rocblas_diagonal diag, int m, int n, const Api *alpha, const Api *a, int lda, const Api *b,
                             int ldb, Api *c, int ldc) {
    return triangle_on_matrix(handle, run_trmm, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb, c, ldc);
}

static void run_trsm(const struct call *call) { apply_triangle(call, CBLAS(trsm)); }

rocblas_status ROCBLAS(trsm)(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation op,
                             rocblas_diagonal diag, int m, int n, const Api *alpha, const Api *a, int lda, Api *b,
                             int ldb) {
    return triangle_on_matrix(handle, run_trsm, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb, b, ldb);
}
