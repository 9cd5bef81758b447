// Devices, versions and errors.
#include <hip/hip_version.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"

_Thread_local int current_device;
static _Thread_local hipError_t last_error;

static void print_line(const char *format, va_list arguments) {
    char line[256];
    vsnprintf(line, sizeof line, format, arguments);
    fprintf(stderr, "ROCm test double: %s\n", line);
}

void rocm_double_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void rocm_double_abort(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    abort();
}

void *rocm_double_allocate(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    if (!memory) rocm_double_abort("the host is out of memory");
    return memory;
}

hipError_t fail(hipError_t error) { return last_error = error; }

bool is_current_device(int device, const char *owner) {
    if (device == current_device) return true;
    rocm_double_complain("%s of device %d is used while device %d is current", owner, device, current_device);
    return false;
}

static bool is_device(int ordinal) { return 0 <= ordinal && ordinal < DEVICE_COUNT; }

static hipError_t report(int *destination, int value) {
    if (!destination) return fail(hipErrorInvalidValue);
    *destination = value;
    return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int *version) {
    const char *posed = getenv("ROCM_DOUBLE_HIP_VERSION");
    return report(version, posed ? atoi(posed) : HIP_VERSION);
}

hipError_t hipGetDeviceCount(int *count) { return report(count, DEVICE_COUNT); }

hipError_t hipGetDevice(int *ordinal) { return report(ordinal, current_device); }

hipError_t hipSetDevice(int ordinal) {
    if (!is_device(ordinal)) return fail(hipErrorInvalidDevice);
    current_device = ordinal;
    return hipSuccess;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    return is_device(ordinal) ? report(device, ordinal) : fail(hipErrorInvalidDevice);
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) {
    if (!is_device(device)) return fail(hipErrorInvalidDevice);
    if (!name || size <= 0) return fail(hipErrorInvalidValue);
    snprintf(name, size, "ROCm test double %d (no GPU)", device);
    return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    if (!is_device(device)) return fail(hipErrorInvalidDevice);
    if (!bytes) return fail(hipErrorInvalidValue);
    *bytes = DEVICE_BYTES;
    return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 1;
    if (greatest) *greatest = -1;
    return hipSuccess;
}

hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

const char *hipGetErrorName(hipError_t error) {
#define NAME(value) case value: return #value
    switch (error) {
        NAME(hipSuccess);
        NAME(hipErrorInvalidValue);
        NAME(hipErrorOutOfMemory);
        NAME(hipErrorInvalidPitchValue);
        NAME(hipErrorInvalidMemcpyDirection);
        NAME(hipErrorNoDevice);
        NAME(hipErrorInvalidDevice);
        NAME(hipErrorInvalidHandle);
        NAME(hipErrorIllegalState);
        default: return "hipErrorUnknown";
    }
}
