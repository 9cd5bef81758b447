// Checks that the double is as strict, as late and as weak as it claims. The conformance suite checks its arithmetic.
#define ROCBLAS_NO_DEPRECATED_WARNINGS
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <rocsolver/rocsolver.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int failures;

static void check(bool holds, const char *claim, int line) {
    if (holds) return;
    printf("selftest.c:%d: failed: %s\n", line, claim);
    failures++;
}

#define CHECK(claim) check(claim, #claim, __LINE__)
#define OK(call) CHECK((call) == 0)
#define REFUSED(reason, call) CHECK((call) == rocblas_status_##reason)
#define UPLOAD(...) upload((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))

static const rocblas_operation N = rocblas_operation_none, T = rocblas_operation_transpose,
                               H = rocblas_operation_conjugate_transpose;
static const rocblas_fill LOWER = rocblas_fill_lower;
static const rocblas_side LEFT = rocblas_side_left;
static const double one = 1, zero = 0;

// Each thread works on a lane of its own.
static _Thread_local hipStream_t stream;
static _Thread_local rocblas_handle handle;

static hipStream_t new_stream(void) {
    hipStream_t created;
    OK(hipStreamCreateWithPriority(&created, hipStreamNonBlocking, 0));
    return created;
}

static rocblas_handle new_handle(hipStream_t on) {
    rocblas_handle created;
    OK(rocblas_create_handle(&created));
    OK(rocblas_set_stream(created, on));
    OK(rocblas_set_atomics_mode(created, rocblas_atomics_not_allowed));
    return created;
}

static void *allocate(size_t size) {
    void *memory;
    OK(hipMalloc(&memory, size));
    return memory;
}

static void *upload(const void *values, size_t size) {
    void *memory = allocate(size);
    OK(hipMemcpyAsync(memory, values, size, hipMemcpyHostToDevice, stream));
    OK(hipStreamSynchronize(stream));
    return memory;
}

static void download(void *values, const void *memory, size_t size, hipStream_t on) {
    OK(hipMemcpyAsync(values, memory, size, hipMemcpyDeviceToHost, on));
    OK(hipStreamSynchronize(on));
}

static double read_on(hipStream_t on, const double *memory) {
    double value;
    download(&value, memory, sizeof value, on);
    return value;
}

static int read_int(const int *memory) {
    int value;
    download(&value, memory, sizeof value, stream);
    return value;
}

static void order(hipStream_t earlier, hipStream_t later) {
    hipEvent_t event;
    OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    OK(hipEventRecord(event, earlier));
    OK(hipStreamWaitEvent(later, event, 0));
    OK(hipEventDestroy(event));
}

static bool dies_of(int signal, void (*action)(void)) {
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        action();
        _exit(0);
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == signal;
}

static void read_device_memory(void) { (void)*(volatile char *)allocate(1); }

static void free_memory_in_use(void) {
    void *memory = allocate(8);
    OK(hipMemsetAsync(memory, 0, 8, stream));
    OK(hipFree(memory));
}

static void follow_a_wild_pivot(void) {
    OK(rocsolver_dlaswp(handle, 1, UPLOAD(1, 2), 2, 1, 1, upload(&(int){3}, sizeof(int)), 1));
    OK(hipStreamSynchronize(stream));
}

static void memory_is_guarded(void) {
    CHECK(dies_of(SIGSEGV, read_device_memory));
    CHECK(dies_of(SIGABRT, free_memory_in_use));
    CHECK(dies_of(SIGABRT, follow_a_wild_pivot));

    double host[4], *x = allocate(3 * sizeof *x);
    CHECK(isnan(read_on(stream, x)));
    CHECK(hipMemcpyAsync(x, host, 8, hipMemcpyDeviceToHost, stream) == hipErrorInvalidValue);
    CHECK(hipMemcpyAsync(x, x + 1, 8, hipMemcpyHostToDevice, stream) == hipErrorInvalidValue);
    CHECK(hipMemcpyAsync(x, host, 8, hipMemcpyDefault, stream) == hipErrorInvalidMemcpyDirection);
    CHECK(hipMemcpyAsync(x, host, 32, hipMemcpyHostToDevice, stream) == hipErrorInvalidValue);
    CHECK(hipMemcpy2DAsync(x, 24, host, 8, 8, 2, hipMemcpyHostToDevice, stream) == hipErrorInvalidValue);
    CHECK(hipMemcpy2DAsync(x, 4, host, 8, 8, 2, hipMemcpyHostToDevice, stream) == hipErrorInvalidPitchValue);
    CHECK(hipMemsetAsync(x, 0, 8, NULL) == hipErrorInvalidHandle);
    CHECK(hipFree(x + 1) == hipErrorInvalidValue);
    CHECK(hipGetLastError() == hipErrorInvalidValue && hipGetLastError() == hipSuccess);
    OK(hipFree(x));
    CHECK(hipMemsetAsync(x, 0, 8, stream) == hipErrorInvalidValue);
}

static void devices_are_separate(void) {
    double *x = UPLOAD(1);
    hipEvent_t event;
    OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    CHECK(hipSetDevice(2) == hipErrorInvalidDevice);
    OK(hipSetDevice(1));
    hipStream_t other = new_stream();
    CHECK(hipStreamSynchronize(stream) == hipErrorInvalidDevice);
    CHECK(hipEventRecord(event, other) == hipErrorInvalidDevice);
    CHECK(hipMemsetAsync(x, 0, 8, other) == hipErrorInvalidValue);
    CHECK(hipFree(x) == hipErrorInvalidDevice);
    REFUSED(invalid_handle, rocblas_dscal(handle, 1, &one, x, 1));

    size_t total;
    OK(hipDeviceTotalMem(&total, 1));
    void *everything = allocate(total), *more;
    CHECK(hipMalloc(&more, 1) == hipErrorOutOfMemory);
    OK(hipFree(everything));
    OK(hipFree(allocate(1)));
    OK(hipSetDevice(0));
}

static void work_runs_late(void) {
    hipStream_t reader = new_stream();
    double factor = 2, *x = UPLOAD(1);
    OK(rocblas_dscal(handle, 1, &factor, x, 1));
    factor = 3;
    CHECK(read_on(reader, x) == 1);
    order(stream, reader);
    OK(rocblas_dscal(handle, 1, &factor, x, 1));
    CHECK(read_on(reader, x) == 2);
    CHECK(read_on(stream, x) == 6);

    double host = 7;
    OK(hipMemcpyAsync(x, &host, sizeof host, hipMemcpyHostToDevice, stream));
    host = 8;
    OK(hipMemcpyAsync(&factor, x, sizeof factor, hipMemcpyDeviceToHost, stream));
    CHECK(factor == 3);
    OK(hipStreamSynchronize(stream));
    CHECK(factor == 8);

    OK(hipMemsetAsync(x, 0, sizeof *x, reader));
    order(reader, stream);
    OK(hipStreamDestroy(reader));
    CHECK(hipStreamSynchronize(reader) == hipErrorInvalidHandle);
    CHECK(read_on(stream, x) == 0);
}

static void pointer_modes_are_kept_apart(void) {
    double host, *x = UPLOAD(3, 4), *scalar = UPLOAD(1);
    REFUSED(invalid_pointer, rocblas_dscal(handle, 2, scalar, x, 1));
    REFUSED(invalid_pointer, rocblas_dnrm2(handle, 2, x, 1, scalar));
    OK(rocblas_dnrm2(handle, 2, x, 1, &host));
    CHECK(host == 5);
    OK(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device));
    REFUSED(invalid_pointer, rocblas_dscal(handle, 2, &one, x, 1));
    REFUSED(invalid_pointer, rocblas_dnrm2(handle, 2, x, 1, &host));
    OK(rocblas_dnrm2(handle, 2, x, 1, scalar));
    OK(rocblas_dscal(handle, 2, scalar, x, 1));
    CHECK(read_on(stream, x) == 15);
    OK(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_host));
}

static void bad_arguments_are_refused(void) {
    double host[4] = {0}, *a = UPLOAD(1, 0, 0, 1), *c = allocate(6 * sizeof *c);
    rocblas_double_complex z_one = {1, 0}, *z = allocate(sizeof *z);
    int host_info, *info = allocate(sizeof *info);
    REFUSED(invalid_value, rocblas_dgemm(handle, 0, 1, 2, 2, 2, &one, a, 2, a, 2, &zero, c, 2));
    REFUSED(invalid_value, rocsolver_dpotrf(handle, 0, 2, a, 2, info));
    REFUSED(invalid_value, rocsolver_dpotrf(handle, rocblas_fill_full, 2, a, 2, info));
    REFUSED(invalid_value, rocsolver_dtrtri(handle, LOWER, 1, 2, a, 2, info));
    REFUSED(invalid_value, rocblas_ddgmm(handle, rocblas_side_both, 2, 2, a, 2, a, 1, c, 2));
    REFUSED(invalid_value, rocsolver_dormqr(handle, LEFT, H, 1, 1, 1, a, 1, a, c, 1));
    REFUSED(invalid_value, rocsolver_zunmqr(handle, LEFT, T, 1, 1, 1, z, 1, z, z, 1));
    REFUSED(invalid_value, rocblas_zherk(handle, LOWER, T, 1, 1, &one, z, 1, &one, z, 1));
    REFUSED(invalid_value, rocblas_zsyrk(handle, LOWER, H, 1, 1, &z_one, z, 1, &z_one, z, 1));
    REFUSED(invalid_value, rocblas_dtrmm(handle, LEFT, LOWER, N, rocblas_diagonal_unit, 2, 2, &one, a, 2, c, 2, c, 3));
    REFUSED(invalid_size, rocblas_dgeam(handle, T, N, 2, 2, &one, c, 2, &zero, a, 2, c, 2));
    REFUSED(invalid_size, rocblas_dgeam(handle, N, N, 2, 2, &one, a, 2, &zero, c, 3, c, 2));
    REFUSED(invalid_size, rocblas_dgemm(handle, N, N, 2, 2, -1, &one, a, 2, a, 2, &zero, c, 2));
    REFUSED(invalid_size, rocblas_dgemv(handle, N, 2, 2, &one, a, 1, a, 1, &zero, c, 1));
    REFUSED(invalid_size, rocblas_dgemv(handle, N, 2, 2, &one, a, 2, a, 0, &zero, c, 1));
    REFUSED(invalid_size, rocblas_dnrm2_strided_batched(handle, 1, a, 1, 0, 65537, host));
    REFUSED(invalid_size, rocsolver_dlaswp(handle, 2, a, 2, 1, 0, info, 1));
    REFUSED(invalid_pointer, rocblas_dcopy(handle, 2, host, 1, c, 1));
    REFUSED(invalid_pointer, rocblas_dcopy(handle, 3, a, -2, c, 1));
    REFUSED(invalid_pointer, rocblas_dnrm2_strided_batched(handle, 2, a, 1, 3, 2, host));
    REFUSED(invalid_pointer, rocsolver_dpotrf(handle, LOWER, 2, a, 3, info));
    REFUSED(invalid_pointer, rocsolver_dpotrf(handle, LOWER, 2, a, 2, &host_info));
    REFUSED(invalid_pointer, rocsolver_dsyevd(handle, rocblas_evect_none, LOWER, 1, a, 1, c, NULL, info));

    rocblas_handle with_atomics = new_handle(stream);
    OK(rocblas_set_atomics_mode(with_atomics, rocblas_atomics_allowed));
    REFUSED(invalid_handle, rocblas_dscal(with_atomics, 1, &one, a, 1));
    OK(rocblas_destroy_handle(with_atomics));
    REFUSED(invalid_handle, rocblas_set_stream(with_atomics, stream));
}

static void hidden_races_are_refused(void) {
    hipStream_t other = new_stream();
    rocblas_handle second = new_handle(other);
    double *a = UPLOAD(1, 1), *tau = UPLOAD(1), *c = UPLOAD(1, 2), *d = UPLOAD(3, 4);
    OK(rocsolver_dormqr(handle, LEFT, T, 2, 1, 1, a, 2, tau, c, 2));
    REFUSED(internal_error, rocsolver_dormqr(second, LEFT, T, 2, 1, 1, a, 2, tau, d, 2));
    REFUSED(internal_error, rocblas_dcopy(second, 1, a, 1, d, 1));
    OK(rocblas_dcopy(second, 1, a + 1, 1, d, 1));
    order(stream, other);
    OK(rocsolver_dormqr(second, LEFT, T, 2, 1, 1, a, 2, tau, d, 2));

    OK(rocblas_set_stream(second, stream));
    REFUSED(internal_error, rocblas_dscal(second, 2, &one, c, 1));
    order(other, stream);
    OK(rocblas_dscal(second, 2, &one, c, 1));
    OK(hipStreamSynchronize(stream));
}

static void weaknesses_are_imitated(void) {
    double norm, *values = allocate(4 * sizeof *values);
    int index, *info = allocate(sizeof *info);
    OK(rocblas_dnrm2(handle, 1, UPLOAD(1e200), 1, &norm));
    CHECK(isinf(norm));
    OK(rocblas_dnrm2(handle, 1, UPLOAD(1e-200), 1, &norm));
    CHECK(norm == 0);
    OK(rocblas_idamax(handle, 3, UPLOAD(1, NAN, 2), 1, &index));
    CHECK(index == 3);
    OK(rocblas_dscal(handle, 1, &zero, values, 1));
    CHECK(isnan(read_on(stream, values)));
    OK(rocsolver_dpotrf(handle, LOWER, 1, UPLOAD(NAN), 1, info));
    CHECK(read_int(info) == 0);
    OK(rocsolver_dpotrf(handle, LOWER, 1, UPLOAD(-1), 1, info));
    CHECK(read_int(info) == 1);

    double *a = UPLOAD(1e-200, 1e-200);
    OK(rocsolver_dgeqrf(handle, 2, 1, a, 2, values));
    CHECK(isnan(read_on(stream, a)));
    a = UPLOAD(2, 0, 7, 3);
    OK(rocsolver_dsyevd(handle, rocblas_evect_none, LOWER, 2, a, 2, values, values + 2, info));
    CHECK(read_on(stream, values) == 2 && isnan(read_on(stream, a + 2)));
}

static void versions_can_be_posed(void) {
    int version;
    char text[16];
    setenv("ROCM_DOUBLE_HIP_VERSION", "50700000", true);
    setenv("ROCM_DOUBLE_ROCBLAS_VERSION", "3.1.0.abc", true);
    setenv("ROCM_DOUBLE_ROCSOLVER_VERSION", "3.23.0.", true);
    CHECK(hipRuntimeGetVersion(&version) == hipSuccess && version == 50700000);
    CHECK(rocblas_get_version_string(text, sizeof text) == 0 && strcmp(text, "3.1.0.abc") == 0);
    CHECK(rocsolver_get_version_string(text, sizeof text) == 0 && strcmp(text, "3.23.0.") == 0);
    REFUSED(invalid_size, rocsolver_get_version_string(text, strlen(text)));
}

static void *count_on_own_lane(void *unused) {
    enum { ROUNDS = 200 };
    handle = new_handle(stream = new_stream());
    double *sum = UPLOAD(0);
    for (int round = 1; round <= ROUNDS; round++) {
        hipStream_t reader = new_stream();
        double *step = UPLOAD(1);
        OK(rocblas_daxpy(handle, 1, &one, step, 1, sum, 1));
        order(stream, reader);
        CHECK(read_on(reader, sum) == round);
        OK(hipFree(step));
        OK(hipStreamDestroy(reader));
    }
    return unused;
}

static void threads_do_not_interfere(void) {
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) OK(pthread_create(&threads[i], NULL, count_on_own_lane, NULL));
    for (int i = 0; i < THREADS; i++) OK(pthread_join(threads[i], NULL));
}

int main(void) {
    handle = new_handle(stream = new_stream());
    memory_is_guarded();
    devices_are_separate();
    work_runs_late();
    pointer_modes_are_kept_apart();
    bad_arguments_are_refused();
    hidden_races_are_refused();
    weaknesses_are_imitated();
    versions_can_be_posed();
    threads_do_not_interfere();
    return failures != 0;
}
