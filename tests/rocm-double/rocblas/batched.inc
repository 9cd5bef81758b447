// The strided batched products and solves, as loops over the routines for one matrix.

rocblas_status ROCBLAS(gemm_strided_batched)(rocblas_handle handle, rocblas_operation op_a, rocblas_operation op_b,
                                             rocblas_int m, rocblas_int n, rocblas_int k, const Api *alpha,
                                             const Api *a, rocblas_int lda, rocblas_stride stride_a, const Api *b,
                                             rocblas_int ldb, rocblas_stride stride_b, const Api *beta, Api *c,
                                             rocblas_int ldc, rocblas_stride stride_c, rocblas_int count) {
    rocblas_status status = check_batch(handle, count);
    for (int i = 0; !status && i < count; i++) {
        status = ROCBLAS(gemm)(handle, op_a, op_b, m, n, k, alpha, a + i * stride_a, lda, b + i * stride_b, ldb, beta,
                               c + i * stride_c, ldc);
    }
    return status;
}

rocblas_status ROCBLAS(trsm_strided_batched)(rocblas_handle handle, rocblas_side side, rocblas_fill uplo,
                                             rocblas_operation op, rocblas_diagonal diag, rocblas_int m, rocblas_int n,
                                             const Api *alpha, const Api *a, rocblas_int lda, rocblas_stride stride_a,
                                             Api *b, rocblas_int ldb, rocblas_stride stride_b, rocblas_int count) {
    rocblas_status status = check_batch(handle, count);
    for (int i = 0; !status && i < count; i++) {
        status = ROCBLAS(trsm)(handle, side, uplo, op, diag, m, n, alpha, a + i * stride_a, lda, b + i * stride_b, ldb);
    }
    return status;
}
