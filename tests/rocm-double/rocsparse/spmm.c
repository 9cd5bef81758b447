// rocSPARSE's generic product, for CSR and BSR that are not transposed. It refuses whatever else is asked of it.
#include <complex.h>
#include <stdlib.h>

// Some of the headers that rocsparse.h includes are only for C++.
#include <rocsparse/rocsparse-auxiliary.h>
#include <rocsparse/rocsparse-version.h>
#include <rocsparse/internal/generic/rocsparse_spmm.h>

#include "device.h"

#define WORKSPACE_BYTES 64

struct _rocsparse_handle {
    hipStream_t stream;
    struct position last_work;
};

struct _rocsparse_spmat_descr {
    int64_t rows, cols, blocks, block;
    const void *starts, *columns, *values;
    size_t index_size;
    rocsparse_direction direction;
    rocsparse_datatype type;
    bool is_analysed;
};

struct _rocsparse_dnmat_descr {
    int64_t rows, cols, ld;
    void *values;
    rocsparse_datatype type;
};

rocsparse_status rocsparse_create_handle(rocsparse_handle *handle) {
    *handle = rocm_double_allocate(sizeof **handle);
    return rocsparse_status_success;
}

rocsparse_status rocsparse_set_stream(rocsparse_handle handle, hipStream_t stream) {
    if (stream && rocm_double_check_stream(stream) != hipSuccess) return rocsparse_status_invalid_value;
    handle->stream = stream;
    return rocsparse_status_success;
}

rocsparse_status rocsparse_get_version(rocsparse_handle handle, int *version) {
    *version = ROCSPARSE_VERSION_MAJOR * 100000 + ROCSPARSE_VERSION_MINOR * 100 + ROCSPARSE_VERSION_PATCH;
    return handle ? rocsparse_status_success : rocsparse_status_invalid_handle;
}

static rocsparse_status release(const void *object) {
    free((void *)object);
    return object ? rocsparse_status_success : rocsparse_status_invalid_pointer;
}

rocsparse_status rocsparse_destroy_handle(rocsparse_handle handle) { return release(handle); }
rocsparse_status rocsparse_destroy_spmat_descr(rocsparse_const_spmat_descr matrix) { return release(matrix); }
rocsparse_status rocsparse_destroy_dnmat_descr(rocsparse_const_dnmat_descr matrix) { return release(matrix); }

rocsparse_status rocsparse_create_bsr_descr(rocsparse_spmat_descr *matrix, int64_t rows, int64_t cols, int64_t blocks,
                                            rocsparse_direction direction, int64_t block, void *starts, void *columns,
                                            void *values, rocsparse_indextype starts_type, rocsparse_indextype columns_type,
                                            rocsparse_index_base base, rocsparse_datatype type) {
    if (rows < 0 || cols < 0 || blocks < 0 || blocks > rows * cols || block < 1) return rocsparse_status_invalid_size;
    if (starts_type != columns_type || base != rocsparse_index_base_zero) return rocsparse_status_not_implemented;
    *matrix = rocm_double_allocate(sizeof **matrix);
    const size_t index_size = starts_type == rocsparse_indextype_i64 ? 8 : 4;
    **matrix = (struct _rocsparse_spmat_descr){rows, cols, blocks, block, starts, columns, values, index_size, direction, type, false};
    return rocsparse_status_success;
}

rocsparse_status rocsparse_create_csr_descr(rocsparse_spmat_descr *matrix, int64_t rows, int64_t cols, int64_t entries,
                                            void *starts, void *columns, void *values, rocsparse_indextype starts_type,
                                            rocsparse_indextype columns_type, rocsparse_index_base base, rocsparse_datatype type) {
    return rocsparse_create_bsr_descr(matrix, rows, cols, entries, rocsparse_direction_row, 1, starts, columns, values,
                                      starts_type, columns_type, base, type);
}

rocsparse_status rocsparse_create_dnmat_descr(rocsparse_dnmat_descr *matrix, int64_t rows, int64_t cols, int64_t ld,
                                              void *values, rocsparse_datatype type, rocsparse_order order) {
    if (order != rocsparse_order_column) return rocsparse_status_not_implemented;
    if (rows < 0 || cols < 0 || ld < rows || ld < 1) return rocsparse_status_invalid_size;
    *matrix = rocm_double_allocate(sizeof **matrix);
    **matrix = (struct _rocsparse_dnmat_descr){rows, cols, ld, values, type};
    return rocsparse_status_success;
}

static size_t size_of(rocsparse_datatype type) {
    return type == rocsparse_datatype_f32_r ? 4 : type == rocsparse_datatype_f64_c ? 16 : 8;
}

static double complex get(rocsparse_datatype type, const void *values, int64_t place) {
    switch (type) {
    case rocsparse_datatype_f32_r: return ((const float *)values)[place];
    case rocsparse_datatype_f64_r: return ((const double *)values)[place];
    case rocsparse_datatype_f32_c: return ((const float complex *)values)[place];
    default: return ((const double complex *)values)[place];
    }
}

static void set(rocsparse_datatype type, void *values, int64_t place, double complex value) {
    switch (type) {
    case rocsparse_datatype_f32_r: ((float *)values)[place] = creal(value); break;
    case rocsparse_datatype_f64_r: ((double *)values)[place] = creal(value); break;
    case rocsparse_datatype_f32_c: ((float complex *)values)[place] = value; break;
    default: ((double complex *)values)[place] = value;
    }
}

// Its pointers lead to the shadow of device memory.
struct product {
    struct _rocsparse_spmat_descr a;
    struct _rocsparse_dnmat_descr x, y;
    double complex alpha, beta;
};

static void multiply(const void *arguments) {
    const struct product *p = arguments;
    const int64_t b = p->a.block;
    const bool by_rows = p->a.direction == rocsparse_direction_row;
#define INDEX(array, place) (p->a.index_size == 8 ? ((const int64_t *)p->a.array)[place] : ((const int32_t *)p->a.array)[place])
    for (int64_t c = 0; c < p->y.cols; c++) {
        for (int64_t i = 0; i < p->y.rows; i++) {
            double complex sum = 0;
            for (int64_t place = INDEX(starts, i / b); place < INDEX(starts, i / b + 1); place++) {
                if (place >= p->a.blocks || INDEX(columns, place) >= p->a.cols) rocm_double_abort("a sparse index is out of range");
                for (int64_t j = 0; j < b; j++) {
                    const double complex value = get(p->a.type, p->a.values, place * b * b + (by_rows ? i % b * b + j : j * b + i % b));
                    sum += value * get(p->a.type, p->x.values, INDEX(columns, place) * b + j + c * p->x.ld);
                }
            }
            const double complex before = p->beta == 0 ? 0 : p->beta * get(p->a.type, p->y.values, i + c * p->y.ld);
            set(p->a.type, p->y.values, i + c * p->y.ld, p->alpha * sum + before);
        }
    }
}

rocsparse_status rocsparse_spmm(rocsparse_handle handle, rocsparse_operation op_a, rocsparse_operation op_b, const void *alpha,
                                rocsparse_const_spmat_descr a, rocsparse_const_dnmat_descr x, const void *beta,
                                const rocsparse_dnmat_descr y, rocsparse_datatype type, rocsparse_spmm_alg algorithm,
                                rocsparse_spmm_stage stage, size_t *bytes, void *workspace) {
    if (op_a != rocsparse_operation_none || op_b != rocsparse_operation_none || algorithm != rocsparse_spmm_alg_default ||
        a->type != type || x->type != type || y->type != type || (a->block > 1 && a->index_size == 8)) {
        return rocsparse_status_not_implemented;
    }
    if (x->rows != a->cols * a->block || y->rows != a->rows * a->block || x->cols != y->cols) return rocsparse_status_invalid_size;
    if (stage == rocsparse_spmm_stage_buffer_size) return *bytes = WORKSPACE_BYTES, rocsparse_status_success;
    if (rocm_double_room(workspace) < WORKSPACE_BYTES) return rocsparse_status_invalid_pointer;
    if (stage == rocsparse_spmm_stage_preprocess) return ((rocsparse_spmat_descr)a)->is_analysed = true, rocsparse_status_success;
    if (!a->is_analysed || !rocm_double_is_host_memory(alpha) || !rocm_double_is_host_memory(beta)) return rocsparse_status_invalid_value;

    struct product p = {*a, *x, *y, get(type, alpha, 0), get(type, beta, 0)};
    struct footprint footprint = {0};
    const size_t size = size_of(type);
#define MAP(pointer, width, pitch, height) (pointer = rocm_double_map(&footprint, (struct region){pointer, width, pitch, height, false}))
#define MAP_ARRAY(pointer, width) MAP(pointer, width, width, 1)
    if (!MAP_ARRAY(p.a.starts, (a->rows + 1) * a->index_size) || !MAP_ARRAY(p.a.columns, a->blocks * a->index_size) ||
        !MAP_ARRAY(p.a.values, a->blocks * a->block * a->block * size) || !MAP(p.x.values, x->rows * size, x->ld * size, x->cols) ||
        !MAP(p.y.values, y->rows * size, y->ld * size, y->cols)) {
        return rocsparse_status_invalid_pointer;
    }
    const hipError_t queued = rocm_double_enqueue(handle->stream, multiply, &p, sizeof p, &footprint, &handle->last_work);
    return queued == hipSuccess ? rocsparse_status_success : rocsparse_status_internal_error;
}
