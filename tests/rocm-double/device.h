// What the double of libamdhip64 offers the doubles of the other libraries in place of kernel launches.
#pragma once

#include <hip/hip_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `height` runs of `width` bytes of device memory, `pitch` bytes apart.
struct region {
    const void *start;
    size_t width, pitch, height;
    // The real routine changes this input while it runs and then restores it, so no other stream may use it meanwhile.
    bool is_borrowed;
};

struct footprint {
    struct region regions[8];
    int count;
};

// A place in a stream: all that was queued on it up to the work with this serial number. Zeros mean no place.
struct position {
    uint64_t stream_id, serial;
};

// Says on stderr why a call is refused that a real library would take, only to fault or to race.
__attribute__((format(printf, 1, 2))) void rocm_double_complain(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void rocm_double_abort(const char *format, ...);

// Zeroed host memory; aborts if there is none.
void *rocm_double_allocate(size_t size);

// Adds a region to a footprint and returns the host memory behind it, or null unless one allocation of the current
// device holds all of it.
void *rocm_double_map(struct footprint *footprint, struct region region);
// The bytes from a device address to the end of its allocation.
size_t rocm_double_room(const void *address);
bool rocm_double_is_host_memory(const void *address);

hipError_t rocm_double_check_stream(hipStream_t stream);
// Queues `run` on a copy of `arguments`. If `chain` is given, the work must be ordered after that position, and
// becomes the new one.
hipError_t rocm_double_enqueue(hipStream_t stream, void (*run)(const void *), const void *arguments, size_t size,
                               const struct footprint *footprint, struct position *chain);
