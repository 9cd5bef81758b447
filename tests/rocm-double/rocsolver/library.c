// What rocSOLVER says of itself.
#include <rocsolver/rocsolver.h>

#include "version.h"

rocblas_status rocsolver_get_version_string(char *buffer, size_t size) {
    return report_version(VERSION(ROCSOLVER), buffer, size);
}

rocblas_status rocsolver_get_version_string_size(size_t *size) { return report_version_size(VERSION(ROCSOLVER), size); }
