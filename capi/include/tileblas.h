/* The symbols of libtileblas_capi: the Fortran interface of the BLAS and LAPACK, with 32-bit integers.
 *
 * Matrices are column-major and in host memory, and every argument is passed by address. The routines mean what
 * Netlib documents. Include this in place of another BLAS or LAPACK header, not beside one. */
#ifndef TILEBLAS_H
#define TILEBLAS_H

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> tileblas_c32;
typedef std::complex<double> tileblas_c64;
extern "C" {
#else
typedef float _Complex tileblas_c32;
typedef double _Complex tileblas_c64;
#endif

/* Products with a symmetric or Hermitian matrix, and updates of one. W is the type of the weights that keep it so. */
#define TILEBLAS_SYMMETRIC(symm, syrk, syr2k, T, W)                                                                    \
    void symm(const char *side, const char *uplo, const int *m, const int *n, const T *alpha, const T *a,              \
              const int *lda, const T *b, const int *ldb, const T *beta, T *c, const int *ldc);                        \
    void syrk(const char *uplo, const char *trans, const int *n, const int *k, const W *alpha, const T *a,             \
              const int *lda, const W *beta, T *c, const int *ldc);                                                    \
    void syr2k(const char *uplo, const char *trans, const int *n, const int *k, const T *alpha, const T *a,            \
               const int *lda, const T *b, const int *ldb, const W *beta, T *c, const int *ldc);

/* p is the letter of the scalar T, and q starts the names of its routines for Q. */
#define TILEBLAS_ROUTINES(p, q, T)                                                                                     \
    void p##gemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k, const T *alpha,    \
                  const T *a, const int *lda, const T *b, const int *ldb, const T *beta, T *c, const int *ldc);        \
    TILEBLAS_SYMMETRIC(p##symm_, p##syrk_, p##syr2k_, T, T)                                                            \
    void p##trmm_(const char *side, const char *uplo, const char *transa, const char *diag, const int *m,              \
                  const int *n, const T *alpha, const T *a, const int *lda, T *b, const int *ldb);                     \
    void p##trsm_(const char *side, const char *uplo, const char *transa, const char *diag, const int *m,              \
                  const int *n, const T *alpha, const T *a, const int *lda, T *b, const int *ldb);                     \
    void p##potrf_(const char *uplo, const int *n, T *a, const int *lda, int *info);                                   \
    void p##potrs_(const char *uplo, const int *n, const int *nrhs, const T *a, const int *lda, T *b, const int *ldb,  \
                   int *info);                                                                                         \
    void p##potri_(const char *uplo, const int *n, T *a, const int *lda, int *info);                                   \
    void p##trtri_(const char *uplo, const char *diag, const int *n, T *a, const int *lda, int *info);                 \
    void p##getrf_(const int *m, const int *n, T *a, const int *lda, int *ipiv, int *info);                            \
    void p##getrs_(const char *trans, const int *n, const int *nrhs, const T *a, const int *lda, const int *ipiv,      \
                   T *b, const int *ldb, int *info);                                                                   \
    void p##geqrf_(const int *m, const int *n, T *a, const int *lda, T *tau, T *work, const int *lwork, int *info);    \
    void q##gqr_(const int *m, const int *n, const int *k, T *a, const int *lda, const T *tau, T *work,                \
                 const int *lwork, int *info);                                                                         \
    void q##mqr_(const char *side, const char *trans, const int *m, const int *n, const int *k, const T *a,            \
                 const int *lda, const T *tau, T *c, const int *ldc, T *work, const int *lwork, int *info);

TILEBLAS_ROUTINES(s, sor, float)
TILEBLAS_ROUTINES(d, dor, double)
TILEBLAS_ROUTINES(c, cun, tileblas_c32)
TILEBLAS_ROUTINES(z, zun, tileblas_c64)
TILEBLAS_SYMMETRIC(chemm_, cherk_, cher2k_, tileblas_c32, float)
TILEBLAS_SYMMETRIC(zhemm_, zherk_, zher2k_, tileblas_c64, double)

#undef TILEBLAS_ROUTINES
#undef TILEBLAS_SYMMETRIC

#ifdef __cplusplus
}
#endif

#endif
