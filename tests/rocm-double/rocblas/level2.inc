// Routines on a matrix and vectors.

// CBLAS has no complex symv; LAPACK has.
void FORTRAN(symv)(const char *uplo, const int *n, const Scalar *alpha, const Scalar *a, const int *lda,
                   const Scalar *x, const int *incx, const Scalar *beta, Scalar *y, const int *incy, size_t);

// Scales y, without reading it if beta is zero, and says whether there is a product to add.
static bool prepare_y(const struct call *call) {
    Scalar beta = value_of(call->beta);
    for (int i = 0; beta != 1 && i < call->y.length; i++) {
        *element(call->y, i) = beta == 0 ? 0 : beta * *element(call->y, i);
    }
    return value_of(call->alpha) != 0;
}

// y = alpha op(A) x + beta y. An empty A leaves y unscaled.
static rocblas_status submit_product(struct call *call, void (*run)(const struct call *), int m, int n,
                                     const Api *alpha, const Api *a, int lda, const Api *x, int incx, const Api *beta,
                                     Api *y, int incy) {
    require_sizes(call, m >= 0 && n >= 0 && lda >= larger(m, 1) && incx != 0 && incy != 0);
    if (m == 0 || n == 0) return call->status;
    call->alpha = COEFFICIENT(call, alpha);
    call->beta = COEFFICIENT(call, beta);
    call->a = map_scaled_matrix(call, call->alpha, a, m, n, lda);
    call->x = map_scaled_vector(call, call->alpha, x, transposes(call->op) ? m : n, incx);
    call->y = map_vector(call, y, transposes(call->op) ? n : m, incy);
    return submit(call, run);
}

static void run_gemv(const struct call *call) {
    if (!prepare_y(call)) return;
    CBLAS(gemv)(CblasColMajor, call->op, call->a.rows, call->a.columns, CBLAS_SCALAR(value_of(call->alpha)),
                call->a.data, call->a.ld, call->x.data, call->x.inc, CBLAS_SCALAR(1), call->y.data, call->y.inc);
}

rocblas_status ROCBLAS(gemv)(rocblas_handle handle, rocblas_operation op, int m, int n, const Api *alpha, const Api *a,
                             int lda, const Api *x, int incx, const Api *beta, Api *y, int incy) {
    struct call call = begin(handle);
    call.op = checked_op(&call, op);
    return submit_product(&call, run_gemv, m, n, alpha, a, lda, x, incx, beta, y, incy);
}

static void run_symv(const struct call *call) {
    if (!prepare_y(call)) return;
    Scalar alpha = value_of(call->alpha), one = 1;
    FORTRAN(symv)(call->uplo == rocblas_fill_upper ? "U" : "L", &call->a.rows, &alpha, call->a.data, &call->a.ld,
                  call->x.data, &call->x.inc, &one, call->y.data, &call->y.inc, 1);
}

rocblas_status ROCBLAS(symv)(rocblas_handle handle, rocblas_fill uplo, int n, const Api *alpha, const Api *a, int lda,
                             const Api *x, int incx, const Api *beta, Api *y, int incy) {
    struct call call = begin(handle);
    take_uplo(&call, uplo);
    return submit_product(&call, run_symv, n, n, alpha, a, lda, x, incx, beta, y, incy);
}

#if IS_COMPLEX
static void run_hemv(const struct call *call) {
    if (!prepare_y(call)) return;
    CBLAS(hemv)(CblasColMajor, call->uplo, call->a.rows, CBLAS_SCALAR(value_of(call->alpha)), call->a.data, call->a.ld,
                call->x.data, call->x.inc, CBLAS_SCALAR(1), call->y.data, call->y.inc);
}

rocblas_status ROCBLAS(hemv)(rocblas_handle handle, rocblas_fill uplo, int n, const Api *alpha, const Api *a, int lda,
                             const Api *x, int incx, const Api *beta, Api *y, int incy) {
    struct call call = begin(handle);
    take_uplo(&call, uplo);
    return submit_product(&call, run_hemv, n, n, alpha, a, lda, x, incx, beta, y, incy);
}
#endif

static void run_ger(const struct call *call) {
    Scalar alpha = value_of(call->alpha);
    if (alpha == 0) return;
    REAL_OR_COMPLEX(CBLAS(ger), (call->conjugates ? CBLAS(gerc) : CBLAS(geru)))(
        CblasColMajor, call->a.rows, call->a.columns, CBLAS_SCALAR(alpha), call->x.data, call->x.inc, call->y.data,
        call->y.inc, call->a.data, call->a.ld);
}

static rocblas_status ger(rocblas_handle handle, bool conjugates, int m, int n, const Api *alpha, const Api *x,
                          int incx, const Api *y, int incy, Api *a, int lda) {
    struct call call = begin(handle);
    require_sizes(&call, m >= 0 && n >= 0 && lda >= larger(m, 1) && incx != 0 && incy != 0);
    if (m == 0 || n == 0) return call.status;
    call.conjugates = conjugates;
    call.alpha = COEFFICIENT(&call, alpha);
    call.x = map_scaled_vector(&call, call.alpha, x, m, incx);
    call.y = map_scaled_vector(&call, call.alpha, y, n, incy);
    call.a = map_matrix(&call, a, m, n, lda);
    return submit(&call, run_ger);
}

rocblas_status ROCBLAS(REAL_OR_COMPLEX(ger, geru))(rocblas_handle handle, int m, int n, const Api *alpha, const Api *x,
                                                   int incx, const Api *y, int incy, Api *a, int lda) {
    return ger(handle, false, m, n, alpha, x, incx, y, incy, a, lda);
}

#if IS_COMPLEX
rocblas_status ROCBLAS(gerc)(rocblas_handle handle, int m, int n, const Api *alpha, const Api *x, int incx,
                             const Api *y, int incy, Api *a, int lda) {
    return ger(handle, true, m, n, alpha, x, incx, y, incy, a, lda);
}
#endif

static rocblas_status triangle_on_vector(rocblas_handle handle, void (*run)(const struct call *), rocblas_fill uplo,
                                         rocblas_operation op, rocblas_diagonal diag, int n, const Api *a, int lda,
                                         Api *x, int incx) {
    struct call call = begin(handle);
    take_uplo(&call, uplo);
    call.op = checked_op(&call, op);
    take_diag(&call, diag);
    require_sizes(&call, n >= 0 && lda >= larger(n, 1) && incx != 0);
    if (n == 0) return call.status;
    call.a = map_matrix(&call, a, n, n, lda);
    call.x = map_vector(&call, x, n, incx);
    return submit(&call, run);
}

static void run_trmv(const struct call *call) {
    CBLAS(trmv)(CblasColMajor, call->uplo, call->op, call->diag, call->a.rows, call->a.data, call->a.ld, call->x.data,
                call->x.inc);
}

rocblas_status ROCBLAS(trmv)(rocblas_handle handle, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag,
                             int n, const Api *a, int lda, Api *x, int incx) {
    return triangle_on_vector(handle, run_trmv, uplo, op, diag, n, a, lda, x, incx);
}

static void run_trsv(const struct call *call) {
    CBLAS(trsv)(CblasColMajor, call->uplo, call->op, call->diag, call->a.rows, call->a.data, call->a.ld, call->x.data,
                call->x.inc);
}

rocblas_status ROCBLAS(trsv)(rocblas_handle handle, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag,
                             int n, const Api *a, int lda, Api *x, int incx) {
    return triangle_on_vector(handle, run_trsv, uplo, op, diag, n, a, lda, x, incx);
}
