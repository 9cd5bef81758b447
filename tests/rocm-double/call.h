// One call of a routine: its checks, its operands, and the arguments that go on the queue.
//
// A call keeps its first failure, and every later step then does nothing. A routine lists its checks in the order of
// the real library (handle, enums, sizes, pointers), and so gives the same status.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "rocblas/handle.h"
#include "scalar.h"

// The options of a call go to CBLAS as they are.
#define SAME(rocblas, cblas) _Static_assert((int)rocblas == (int)cblas, #rocblas " differs from " #cblas)
SAME(rocblas_operation_none, CblasNoTrans);
SAME(rocblas_operation_transpose, CblasTrans);
SAME(rocblas_operation_conjugate_transpose, CblasConjTrans);
SAME(rocblas_fill_upper, CblasUpper);
SAME(rocblas_fill_lower, CblasLower);
SAME(rocblas_diagonal_non_unit, CblasNonUnit);
SAME(rocblas_diagonal_unit, CblasUnit);
SAME(rocblas_side_left, CblasLeft);
SAME(rocblas_side_right, CblasRight);

// The pointers in these lead to the shadow of device memory, and are null for an operand that is empty or unused.
struct matrix {
    Scalar *data;
    int rows, columns, ld;
};

struct vector {
    Scalar *data;
    int length, inc;
    rocblas_stride batch_stride;
};

struct coefficient {
    Scalar from_host;
    const void *on_device;
    size_t size;
};

struct call {
    rocblas_handle handle;
    rocblas_status status;
    struct footprint footprint;

    int op, op_b, uplo, side, diag;
    bool conjugates;
    struct coefficient alpha, beta;
    struct matrix a, b, c;
    struct vector x, y;

    void *results;
    int batch_count;

    int *info, *pivots;
    int first_row, last_row, pivot_inc;
    Real *values, *off_diagonal;
    int left_vectors, right_vectors;
};

static inline int smaller(int first, int second) { return first < second ? first : second; }

static inline int larger(int first, int second) { return first > second ? first : second; }

static inline struct call begin(rocblas_handle handle) {
    rocblas_status status = rocm_double_check_handle_for_work(handle);
    return (struct call){.handle = handle, .status = status, .op = rocblas_operation_none, .uplo = rocblas_fill_full};
}

static inline void require(struct call *call, bool condition, rocblas_status otherwise) {
    if (!call->status && !condition) call->status = otherwise;
}

static inline void require_value(struct call *call, bool is_valid) {
    require(call, is_valid, rocblas_status_invalid_value);
}

static inline void require_sizes(struct call *call, bool are_valid) {
    require(call, are_valid, rocblas_status_invalid_size);
}

static inline void require_pointer(struct call *call, bool is_valid) {
    require(call, is_valid, rocblas_status_invalid_pointer);
}

// A batch is taken to be one dimension of a launch grid, so that no caller relies on more.
static inline rocblas_status check_batch(rocblas_handle handle, int count) {
    struct call call = begin(handle);
    require_sizes(&call, count >= 0 && count <= 65535);
    return call.status;
}

static inline bool transposes(int op) { return op != rocblas_operation_none; }

static inline int checked_op(struct call *call, rocblas_operation op) {
    require_value(call, op == rocblas_operation_none || op == rocblas_operation_transpose ||
                            op == rocblas_operation_conjugate_transpose);
    return op;
}

static inline void take_uplo(struct call *call, rocblas_fill uplo) {
    require_value(call, uplo == rocblas_fill_upper || uplo == rocblas_fill_lower);
    call->uplo = uplo;
}

static inline void take_side(struct call *call, rocblas_side side) {
    require_value(call, side == rocblas_side_left || side == rocblas_side_right);
    call->side = side;
}

static inline void take_diag(struct call *call, rocblas_diagonal diag) {
    require_value(call, diag == rocblas_diagonal_unit || diag == rocblas_diagonal_non_unit);
    call->diag = diag;
}

static inline void *map_region(struct call *call, struct region region) {
    if (call->status || region.width == 0 || region.height == 0) return NULL;
    void *shadow = rocm_double_map(&call->footprint, region);
    require_pointer(call, shadow);
    return shadow;
}

static inline void *map_array(struct call *call, const void *start, size_t count, size_t element_size) {
    return map_region(call, (struct region){.start = start, .width = count * element_size, .height = 1});
}

// `count` runs of `length` scalars, `stride` scalars apart.
static inline struct region scalar_runs(const Api *start, size_t length, size_t stride, size_t count) {
    return (struct region){
        .start = start, .width = length * sizeof(Api), .pitch = stride * sizeof(Api), .height = count};
}

// AMD's libraries take a leading dimension of 0 for an empty matrix, and the host's do not.
static inline struct matrix map_matrix(struct call *call, const Api *start, int rows, int columns, int ld) {
    return (struct matrix){map_region(call, scalar_runs(start, rows, ld, columns)), rows, columns, larger(ld, 1)};
}

static inline struct vector map_vector(struct call *call, const Api *start, int length, int inc) {
    return (struct vector){map_region(call, scalar_runs(start, 1, labs(inc), length)), length, inc, 0};
}

static inline bool is_in_host_mode(const struct call *call) {
    return !call->status && call->handle->pointer_mode == rocblas_pointer_mode_host;
}

// A host coefficient is read now, a device one when the work runs. A real one fills the real part of a `Scalar`.
static inline struct coefficient take_coefficient(struct call *call, const void *pointer, size_t size) {
    struct coefficient coefficient = {.size = size};
    if (is_in_host_mode(call)) {
        require_pointer(call, rocm_double_is_host_memory(pointer));
        if (!call->status) memcpy(&coefficient.from_host, pointer, size);
    } else {
        coefficient.on_device = map_array(call, pointer, 1, size);
    }
    return coefficient;
}

#define COEFFICIENT(call, pointer) take_coefficient(call, pointer, sizeof *(pointer))

static inline Scalar value_of(struct coefficient coefficient) {
    Scalar value = coefficient.from_host;
    if (coefficient.on_device) memcpy(&value, coefficient.on_device, coefficient.size);
    return value;
}

// An operand that a host coefficient of zero multiplies may be null.
static inline bool is_left_out(struct coefficient coefficient, const Api *operand) {
    return !operand && !coefficient.on_device && coefficient.from_host == 0;
}

static inline struct matrix map_scaled_matrix(struct call *call, struct coefficient coefficient, const Api *start,
                                              int rows, int columns, int ld) {
    return map_matrix(call, start, is_left_out(coefficient, start) ? 0 : rows, columns, ld);
}

static inline struct vector map_scaled_vector(struct call *call, struct coefficient coefficient, const Api *start,
                                              int length, int inc) {
    return map_vector(call, start, is_left_out(coefficient, start) ? 0 : length, inc);
}

struct queued_call {
    void (*run)(const struct call *);
    struct call call;
};

static inline void run_queued_call(const void *arguments) {
    const struct queued_call *queued = arguments;
    queued->run(&queued->call);
}

static inline rocblas_status submit(const struct call *call, void (*run)(const struct call *)) {
    if (call->status) return call->status;
    struct queued_call queued = {run, *call};
    hipError_t error = rocm_double_enqueue(call->handle->stream, run_queued_call, &queued, sizeof queued,
                                           &call->footprint, &call->handle->last_work);
    return error ? rocblas_status_internal_error : rocblas_status_success;
}

static inline Scalar *entry(struct matrix matrix, int row, int column) {
    return matrix.data + row + (ptrdiff_t)column * matrix.ld;
}

// With a negative increment, the first element is the one at the highest address.
static inline Scalar *element(struct vector vector, int index) {
    return vector.data + (ptrdiff_t)(vector.inc < 0 ? index - (vector.length - 1) : index) * vector.inc;
}

// `rocblas_fill_full` stands for the whole matrix.
static inline bool is_in_part(int part, int row, int column) {
    return part == rocblas_fill_full || (part == rocblas_fill_upper ? row <= column : row >= column);
}

#define FOR_EACH_ENTRY(matrix, part, row, column)                                                                      \
    for (int column = 0; column < (matrix).columns; column++)                                                          \
        for (int row = 0; row < (matrix).rows; row++)                                                                  \
            if (is_in_part(part, row, column))

// The index of the first largest element. No comparison with a NaN holds, so a NaN is chosen only if it comes first.
static inline int index_of_largest(struct vector vector) {
    int largest = 0;
    for (int i = 1; i < vector.length; i++) {
        if (magnitude(*element(vector, i)) > magnitude(*element(vector, largest))) largest = i;
    }
    return largest;
}

static inline void swap_scalars(Scalar *first, Scalar *second) {
    Scalar kept = *first;
    *first = *second;
    *second = kept;
}
