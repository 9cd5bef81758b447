// Routines that reduce each vector of a batch to a number. The plain forms are batches of one.

// A grid on gfx12 has no more blocks along the batch, and only rocBLAS 4.4 and later loop over the rest.
enum { MAX_BATCH_COUNT = 1 << 16 };

static struct call begin_reduction(rocblas_handle handle, int batch_count) {
    struct call call = begin(handle);
    call.batch_count = larger(batch_count, 0);
    if (batch_count > MAX_BATCH_COUNT) rocm_double_complain("a batch of %d is too large for gfx12", batch_count);
    require_sizes(&call, batch_count <= MAX_BATCH_COUNT);
    return call;
}

static struct vector map_batch(struct call *call, const Api *start, int length, int inc, rocblas_stride stride) {
    if (length <= 0) return (struct vector){.inc = 1};
    if (call->batch_count == 1) return map_vector(call, start, length, inc);
    struct region members = scalar_runs(start, (length - 1) * labs(inc) + 1, stride, call->batch_count);
    return (struct vector){map_region(call, members), length, inc, stride};
}

static struct vector batch_member(struct vector vector, int index) {
    if (vector.data) vector.data += index * vector.batch_stride;
    return vector;
}

// In host mode the call returns with its results, and so waits for the stream.
static rocblas_status submit_reduction(struct call *call, void (*run)(const struct call *), void *results,
                                       size_t result_size) {
    if (call->batch_count == 0) return call->status;
    if (!is_in_host_mode(call)) {
        call->results = map_array(call, results, call->batch_count, result_size);
        return submit(call, run);
    }
    require_pointer(call, rocm_double_is_host_memory(results));
    call->results = results;
    rocblas_status status = submit(call, run);
    if (status) return status;
    return hipStreamSynchronize(call->handle->stream) ? rocblas_status_internal_error : rocblas_status_success;
}

// By halves, which rounds like the tree of a GPU. The host's dot may also load past the end of a strided vector.
static Scalar sum_of_products(bool conjugates, struct vector x, struct vector y, int start, int count) {
    if (count == 0) return 0;
    if (count == 1) return (conjugates ? conjugate(*element(x, start)) : *element(x, start)) * *element(y, start);
    return sum_of_products(conjugates, x, y, start, count / 2) +
           sum_of_products(conjugates, x, y, start + count / 2, count - count / 2);
}

static void run_dot(const struct call *call) {
    for (int member = 0; member < call->batch_count; member++) {
        struct vector x = batch_member(call->x, member), y = batch_member(call->y, member);
        ((Scalar *)call->results)[member] = sum_of_products(call->conjugates, x, y, 0, x.length);
    }
}

static rocblas_status dot(rocblas_handle handle, bool conjugates, int n, const Api *x, int incx, rocblas_stride stridex,
                          const Api *y, int incy, rocblas_stride stridey, int batch_count, Api *results) {
    struct call call = begin_reduction(handle, batch_count);
    call.conjugates = conjugates;
    call.x = map_batch(&call, x, n, incx, stridex);
    call.y = map_batch(&call, y, n, incy, stridey);
    return submit_reduction(&call, run_dot, results, sizeof *results);
}

rocblas_status ROCBLAS(REAL_OR_COMPLEX(dot, dotc))(rocblas_handle handle, int n, const Api *x, int incx, const Api *y,
                                                   int incy, Api *result) {
    return dot(handle, true, n, x, incx, 0, y, incy, 0, 1, result);
}

rocblas_status ROCBLAS(REAL_OR_COMPLEX(dot_strided_batched, dotc_strided_batched))(
    rocblas_handle handle, int n, const Api *x, int incx, rocblas_stride stridex, const Api *y, int incy,
    rocblas_stride stridey, int batch_count, Api *results) {
    return dot(handle, true, n, x, incx, stridex, y, incy, stridey, batch_count, results);
}

#if IS_COMPLEX
rocblas_status ROCBLAS(dotu)(rocblas_handle handle, int n, const Api *x, int incx, const Api *y, int incy,
                             Api *result) {
    return dot(handle, false, n, x, incx, 0, y, incy, 0, 1, result);
}
#endif

// These take an increment that is not positive for an empty vector.
static rocblas_status reduce(rocblas_handle handle, void (*run)(const struct call *), int n, const Api *x, int incx,
                             rocblas_stride stride, int batch_count, void *results, size_t result_size) {
    struct call call = begin_reduction(handle, batch_count);
    call.x = map_batch(&call, x, incx > 0 ? n : 0, incx, stride);
    return submit_reduction(&call, run, results, result_size);
}

static Real sum_of(Real (*term)(Scalar), struct vector vector, int start, int count) {
    if (count <= 1) return count ? term(*element(vector, start)) : 0;
    return sum_of(term, vector, start, count / 2) + sum_of(term, vector, start + count / 2, count - count / 2);
}

static Real squared_modulus(Scalar value) { return creal(value) * creal(value) + cimag(value) * cimag(value); }

// rocBLAS does not scale, so the squares overflow and underflow.
static void run_nrm2(const struct call *call) {
    for (int member = 0; member < call->batch_count; member++) {
        struct vector x = batch_member(call->x, member);
        ((Real *)call->results)[member] = sqrt(sum_of(squared_modulus, x, 0, x.length));
    }
}

rocblas_status JOIN(rocblas_, NORM_LETTERS, nrm2)(rocblas_handle handle, int n, const Api *x, int incx, Real *result) {
    return reduce(handle, run_nrm2, n, x, incx, 0, 1, result, sizeof *result);
}

rocblas_status JOIN(rocblas_, NORM_LETTERS, nrm2_strided_batched)(
    rocblas_handle handle, int n, const Api *x, int incx, rocblas_stride stride, int batch_count, Real *results) {
    return reduce(handle, run_nrm2, n, x, incx, stride, batch_count, results, sizeof *results);
}

static void run_asum(const struct call *call) {
    *(Real *)call->results = sum_of(magnitude, call->x, 0, call->x.length);
}

rocblas_status JOIN(rocblas_, NORM_LETTERS, asum)(rocblas_handle handle, int n, const Api *x, int incx, Real *result) {
    return reduce(handle, run_asum, n, x, incx, 0, 1, result, sizeof *result);
}

static void run_iamax(const struct call *call) {
    *(int *)call->results = call->x.length ? index_of_largest(call->x) + 1 : 0;
}

rocblas_status JOIN(rocblas_i, LETTER, amax)(rocblas_handle handle, int n, const Api *x, int incx, int *result) {
    return reduce(handle, run_iamax, n, x, incx, 0, 1, result, sizeof *result);
}
