// The host's LAPACK, for which OpenBLAS has no header. Fortran takes the length of each string after the arguments.
#pragma once

#include "scalar.h"

#define ORGQR REAL_OR_COMPLEX(orgqr, ungqr)
#define ORMQR REAL_OR_COMPLEX(ormqr, unmqr)
#define SYEVD REAL_OR_COMPLEX(syevd, heevd)

// Arguments that only the complex routines have.
#if IS_COMPLEX
#define IF_COMPLEX(...) __VA_ARGS__,
#else
#define IF_COMPLEX(...)
#endif

void FORTRAN(potrf)(const char *uplo, const int *n, Scalar *a, const int *lda, int *info, size_t);
void FORTRAN(trtri)(const char *uplo, const char *diag, const int *n, Scalar *a, const int *lda, int *info, size_t,
                    size_t);
void FORTRAN(geqrf)(const int *m, const int *n, Scalar *a, const int *lda, Scalar *tau, Scalar *work, const int *lwork,
                    int *info);
void FORTRAN(ORGQR)(const int *m, const int *n, const int *k, Scalar *a, const int *lda, const Scalar *tau,
                    Scalar *work, const int *lwork, int *info);
void FORTRAN(ORMQR)(const char *side, const char *trans, const int *m, const int *n, const int *k, Scalar *a,
                    const int *lda, const Scalar *tau, Scalar *c, const int *ldc, Scalar *work, const int *lwork,
                    int *info, size_t, size_t);
void FORTRAN(SYEVD)(const char *jobz, const char *uplo, const int *n, Scalar *a, const int *lda, Real *w, Scalar *work,
                    const int *lwork, IF_COMPLEX(Real *rwork, const int *lrwork) int *iwork, const int *liwork,
                    int *info, size_t, size_t);
void FORTRAN(gesvd)(const char *jobu, const char *jobvt, const int *m, const int *n, Scalar *a, const int *lda, Real *s,
                    Scalar *u, const int *ldu, Scalar *vt, const int *ldvt, Scalar *work, const int *lwork,
                    IF_COMPLEX(Real *rwork) int *info, size_t, size_t);
