// What rocBLAS says of itself.
#include "version.h"

rocblas_status rocblas_get_version_string(char *buffer, size_t size) {
    return report_version(VERSION(ROCBLAS), buffer, size);
}

rocblas_status rocblas_get_version_string_size(size_t *size) { return report_version_size(VERSION(ROCBLAS), size); }

const char *rocblas_status_to_string(rocblas_status status) {
#define NAME(value) case value: return #value
    switch (status) {
        NAME(rocblas_status_success);
        NAME(rocblas_status_invalid_handle);
        NAME(rocblas_status_not_implemented);
        NAME(rocblas_status_invalid_pointer);
        NAME(rocblas_status_invalid_size);
        NAME(rocblas_status_memory_error);
        NAME(rocblas_status_internal_error);
        NAME(rocblas_status_perf_degraded);
        NAME(rocblas_status_size_query_mismatch);
        NAME(rocblas_status_size_increased);
        NAME(rocblas_status_size_unchanged);
        NAME(rocblas_status_invalid_value);
        NAME(rocblas_status_continue);
        NAME(rocblas_status_check_numerics_fail);
        NAME(rocblas_status_excluded_from_build);
        NAME(rocblas_status_arch_mismatch);
        default: return "<undefined rocblas_status value>";
    }
}
