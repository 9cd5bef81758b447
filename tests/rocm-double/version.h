// The version strings of rocBLAS and rocSOLVER, which an environment variable can replace.
#pragma once

#include <rocblas/rocblas.h>
#include <stdlib.h>
#include <string.h>

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)
// The fourth part is a commit hash, or empty as in Debian's build.
#define DOTTED(prefix)                                                                                                 \
    QUOTE_VALUE(prefix##_MAJOR) "." QUOTE_VALUE(prefix##_MINOR) "."                                  \
    QUOTE_VALUE(prefix##_PATCH) "." QUOTE_VALUE(prefix##_TWEAK)
#define VERSION(library) (getenv("ROCM_DOUBLE_" #library "_VERSION") ?: DOTTED(library##_VERSION))

static inline rocblas_status report_version(const char *version, char *buffer, size_t size) {
    if (!buffer) return rocblas_status_invalid_pointer;
    if (size <= strlen(version)) return rocblas_status_invalid_size;
    strcpy(buffer, version);
    return rocblas_status_success;
}

static inline rocblas_status report_version_size(const char *version, size_t *size) {
    if (!size) return rocblas_status_invalid_pointer;
    *size = strlen(version) + 1;
    return rocblas_status_success;
}
