// The handle, which serves rocBLAS and rocSOLVER alike.
#pragma once

#include <rocblas/rocblas.h>

#include "device.h"

// As with the real one, only one thread may use a handle at a time.
struct _rocblas_handle {
    int device;
    hipStream_t stream;
    rocblas_pointer_mode pointer_mode;
    rocblas_atomics_mode atomics_mode;
    // A real handle has one workspace, so its work must stay in order when it moves to another stream.
    struct position last_work;
};

rocblas_status rocm_double_check_handle_for_work(rocblas_handle handle);
