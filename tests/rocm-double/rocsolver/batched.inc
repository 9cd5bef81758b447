// The strided batched factorizations and their solve, as loops over the routines for one matrix.

rocblas_status ROCSOLVER(potrf_strided_batched)(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, Api *a,
                                                rocblas_int lda, rocblas_stride stride_a, rocblas_int *info,
                                                rocblas_int count) {
    rocblas_status status = check_batch(handle, count);
    for (int i = 0; !status && i < count; i++) {
        status = ROCSOLVER(potrf)(handle, uplo, n, a + i * stride_a, lda, info + i);
    }
    return status;
}

rocblas_status ROCSOLVER(getrf_strided_batched)(rocblas_handle handle, rocblas_int m, rocblas_int n, Api *a,
                                                rocblas_int lda, rocblas_stride stride_a, rocblas_int *pivots,
                                                rocblas_stride stride_p, rocblas_int *info, rocblas_int count) {
    rocblas_status status = check_batch(handle, count);
    for (int i = 0; !status && i < count; i++) {
        status = ROCSOLVER(getrf)(handle, m, n, a + i * stride_a, lda, pivots + i * stride_p, info + i);
    }
    return status;
}

rocblas_status ROCSOLVER(getrs_strided_batched)(rocblas_handle handle, rocblas_operation op, rocblas_int n,
                                                rocblas_int sides, Api *a, rocblas_int lda, rocblas_stride stride_a,
                                                const rocblas_int *pivots, rocblas_stride stride_p, Api *b,
                                                rocblas_int ldb, rocblas_stride stride_b, rocblas_int count) {
    rocblas_status status = check_batch(handle, count);
    for (int i = 0; !status && i < count; i++) {
        status = ROCSOLVER(getrs)(handle, op, n, sides, a + i * stride_a, lda, pivots + i * stride_p, b + i * stride_b,
                                  ldb);
    }
    return status;
}
