// Routines that update vectors. They are plain loops, because BLAS libraries disagree on zero coefficients and
// increments.

static void map_vector_pair(struct call *call, int n, const Api *x, int incx, const Api *y, int incy) {
    call->x = map_vector(call, x, n, incx);
    call->y = map_vector(call, y, n, incy);
}

static void run_axpy(const struct call *call) {
    Scalar alpha = value_of(call->alpha);
    if (alpha == 0) return;
    for (int i = 0; i < call->y.length; i++) *element(call->y, i) += alpha * *element(call->x, i);
}

rocblas_status ROCBLAS(axpy)(rocblas_handle handle, int n, const Api *alpha, const Api *x, int incx, Api *y, int incy) {
    struct call call = begin(handle);
    if (n <= 0) return call.status;
    call.alpha = COEFFICIENT(&call, alpha);
    call.x = map_scaled_vector(&call, call.alpha, x, n, incx);
    call.y = map_vector(&call, y, n, incy);
    return submit(&call, run_axpy);
}

// rocBLAS multiplies even by zero, so this does not clear a NaN.
static void run_scal(const struct call *call) {
    Scalar alpha = value_of(call->alpha);
    if (alpha == 1) return;
    for (int i = 0; i < call->x.length; i++) *element(call->x, i) *= alpha;
}

rocblas_status ROCBLAS(scal)(rocblas_handle handle, int n, const Api *alpha, Api *x, int incx) {
    struct call call = begin(handle);
    if (n <= 0 || incx <= 0) return call.status;
    call.alpha = COEFFICIENT(&call, alpha);
    call.x = map_vector(&call, x, n, incx);
    return submit(&call, run_scal);
}

static void run_copy(const struct call *call) {
    for (int i = 0; i < call->x.length; i++) *element(call->y, i) = *element(call->x, i);
}

rocblas_status ROCBLAS(copy)(rocblas_handle handle, int n, const Api *x, int incx, Api *y, int incy) {
    struct call call = begin(handle);
    if (n <= 0) return call.status;
    map_vector_pair(&call, n, x, incx, y, incy);
    return submit(&call, run_copy);
}

static void run_swap(const struct call *call) {
    for (int i = 0; i < call->x.length; i++) swap_scalars(element(call->x, i), element(call->y, i));
}

rocblas_status ROCBLAS(swap)(rocblas_handle handle, int n, Api *x, int incx, Api *y, int incy) {
    struct call call = begin(handle);
    if (n <= 0) return call.status;
    map_vector_pair(&call, n, x, incx, y, incy);
    return submit(&call, run_swap);
}

static void run_rot(const struct call *call) {
    Real cosine = creal(value_of(call->alpha));
    Scalar sine = value_of(call->beta);
    for (int i = 0; i < call->x.length; i++) {
        Scalar x = *element(call->x, i), y = *element(call->y, i);
        *element(call->x, i) = cosine * x + sine * y;
        *element(call->y, i) = cosine * y - conjugate(sine) * x;
    }
}

rocblas_status ROCBLAS(rot)(rocblas_handle handle, int n, Api *x, int incx, Api *y, int incy, const Real *cosine,
                            const Api *sine) {
    struct call call = begin(handle);
    if (n <= 0) return call.status;
    call.alpha = COEFFICIENT(&call, cosine);
    call.beta = COEFFICIENT(&call, sine);
    map_vector_pair(&call, n, x, incx, y, incy);
    return submit(&call, run_rot);
}
