/* Preloaded ahead of the library, this passes two routines on to it, and spoils one digit of their results. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "tileblas.h"

#define NEXT(routine) ((__typeof__(&routine))dlsym(RTLD_NEXT, #routine))

void dsyrk_(const char *uplo, const char *trans, const int *n, const int *k, const double *alpha, const double *a,
            const int *lda, const double *beta, double *c, const int *ldc) {
    NEXT(dsyrk_)(uplo, trans, n, k, alpha, a, lda, beta, c, ldc);
    if (*n == 9 && *k == 9) c[0] *= 1 + 1e-6;
}

void dtrtri_(const char *uplo, const char *diag, const int *n, double *a, const int *lda, int *info) {
    NEXT(dtrtri_)(uplo, diag, n, a, lda, info);
    if (*n == 10 && *diag == 'N') a[0] *= 1 + 1e-9;
}
