// The scalar that a `routines.c` is being compiled for: one of SCALAR_S, SCALAR_D, SCALAR_C and SCALAR_Z is defined.
// `Api` is the type in AMD's signatures, `Scalar` the type of the same layout that C can compute with.
#pragma once

#include <cblas.h>
#include <float.h>
#include <rocblas/rocblas.h>
#include <tgmath.h>

#if defined(SCALAR_S) || defined(SCALAR_C)
typedef float Real;
#define REAL_MIN FLT_MIN
#else
typedef double Real;
#define REAL_MIN DBL_MIN
#endif

// NORM_LETTERS start the names of routines that have a real result.
#if defined(SCALAR_S)
#define LETTER s
#define NORM_LETTERS s
typedef float Api, Scalar;
#elif defined(SCALAR_D)
#define LETTER d
#define NORM_LETTERS d
typedef double Api, Scalar;
#elif defined(SCALAR_C)
#define LETTER c
#define NORM_LETTERS sc
typedef rocblas_float_complex Api;
typedef float complex Scalar;
#elif defined(SCALAR_Z)
#define LETTER z
#define NORM_LETTERS dz
typedef rocblas_double_complex Api;
typedef double complex Scalar;
#endif

// CBLAS takes real scalars by value and complex ones by address.
#if defined(SCALAR_C) || defined(SCALAR_Z)
#define IS_COMPLEX 1
#define REAL_OR_COMPLEX(for_real, for_complex) for_complex
#define CBLAS_SCALAR(value) (&(Scalar){value})
#else
#define IS_COMPLEX 0
#define REAL_OR_COMPLEX(for_real, for_complex) for_real
#define CBLAS_SCALAR(value) (value)
#endif

#define PASTE(first, second, third) first##second##third
#define JOIN(first, second, third) PASTE(first, second, third)
#define ROCBLAS(name) JOIN(rocblas_, LETTER, name)
#define ROCSOLVER(name) JOIN(rocsolver_, LETTER, name)
#define CBLAS(name) JOIN(cblas_, LETTER, name)
#define FORTRAN(name) JOIN(LETTER, name, _)

static inline Scalar conjugate(Scalar value) { return REAL_OR_COMPLEX(value, conj(value)); }

// What BLAS ranks and sums complex numbers by, in place of the modulus.
static inline Real magnitude(Scalar value) { return fabs(creal(value)) + fabs(cimag(value)); }
