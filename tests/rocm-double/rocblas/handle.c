#include "handle.h"

#include <stdlib.h>

#include "lock.h"
#include "registry.h"

static pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry handles;

static int current_device(void) {
    int device = 0;
    (void)hipGetDevice(&device);
    return device;
}

static bool is_usable(rocblas_handle handle) {
    HOLD(handles_lock);
    if (!registry_has(&handles, handle)) return false;
    if (handle->device == current_device()) return true;
    rocm_double_complain("a handle of device %d is used while device %d is current", handle->device, current_device());
    return false;
}

rocblas_status rocm_double_check_handle_for_work(rocblas_handle handle) {
    if (!is_usable(handle)) return rocblas_status_invalid_handle;
    if (handle->atomics_mode == rocblas_atomics_not_allowed) return rocblas_status_success;
    rocm_double_complain("this handle allows atomics, so its results would differ from run to run");
    return rocblas_status_invalid_handle;
}

rocblas_status rocblas_create_handle(rocblas_handle *created) {
    if (!created) return rocblas_status_invalid_handle;
    rocblas_handle handle = rocm_double_allocate(sizeof *handle);
    handle->device = current_device();
    handle->pointer_mode = rocblas_pointer_mode_host;
    handle->atomics_mode = rocblas_atomics_allowed;
    HOLD(handles_lock);
    registry_add(&handles, handle);
    *created = handle;
    return rocblas_status_success;
}

rocblas_status rocblas_destroy_handle(rocblas_handle handle) {
    if (!is_usable(handle)) return rocblas_status_invalid_handle;
    HOLD(handles_lock);
    registry_remove(&handles, handle);
    free(handle);
    return rocblas_status_success;
}

rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream) {
    if (!is_usable(handle)) return rocblas_status_invalid_handle;
    if (stream && rocm_double_check_stream(stream) != hipSuccess) return rocblas_status_invalid_value;
    handle->stream = stream;
    return rocblas_status_success;
}

rocblas_status rocblas_set_pointer_mode(rocblas_handle handle, rocblas_pointer_mode mode) {
    if (!is_usable(handle)) return rocblas_status_invalid_handle;
    if (mode != rocblas_pointer_mode_host && mode != rocblas_pointer_mode_device) return rocblas_status_invalid_value;
    handle->pointer_mode = mode;
    return rocblas_status_success;
}

rocblas_status rocblas_set_atomics_mode(rocblas_handle handle, rocblas_atomics_mode mode) {
    if (!is_usable(handle)) return rocblas_status_invalid_handle;
    if (mode != rocblas_atomics_allowed && mode != rocblas_atomics_not_allowed) return rocblas_status_invalid_value;
    handle->atomics_mode = mode;
    return rocblas_status_success;
}

// The reduced precision is a permission, which a device without such units ignores.
rocblas_status rocblas_set_math_mode(rocblas_handle handle, rocblas_math_mode mode) {
    if (!is_usable(handle)) return rocblas_status_invalid_handle;
    if (mode != rocblas_default_math && mode != rocblas_xf32_xdl_math_op) return rocblas_status_invalid_value;
    return rocblas_status_success;
}
