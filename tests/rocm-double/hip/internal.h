// What the files of the HIP double share.
#pragma once

#include "device.h"
#include "lock.h"

#pragma GCC visibility push(hidden)

enum { DEVICE_COUNT = 2 };
#define DEVICE_BYTES ((size_t)4 << 30)

extern _Thread_local int current_device;

// Records an error for hipGetLastError, and returns it.
hipError_t fail(hipError_t error);
bool is_current_device(int device, const char *owner);

// Counts queued work in and out of the allocations that it uses.
void retain_memory(const struct footprint *footprint);
void release_memory(const struct footprint *footprint);
// Whether this work, or any that is queued, borrows from an allocation in the footprint.
bool involves_borrowing(const struct footprint *footprint);
// Whether one footprint uses memory that the other borrows.
bool footprints_conflict(const struct footprint *first, const struct footprint *second);

// The place after all that is queued on a stream so far.
hipError_t end_of_stream(hipStream_t stream, struct position *end);
hipError_t enqueue_wait(hipStream_t stream, struct position awaited);

#pragma GCC visibility pop
