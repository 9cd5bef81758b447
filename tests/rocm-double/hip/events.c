// Events. A wait copies the place last recorded, so the event may be recorded again or destroyed right after it.
#include <stdlib.h>

#include "internal.h"
#include "registry.h"

struct ihipEvent_t {
    int device;
    struct position recorded;
};

static pthread_mutex_t events_lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry events;

static hipError_t check_event(hipEvent_t event) {
    if (!registry_has(&events, event)) return fail(hipErrorInvalidHandle);
    return is_current_device(event->device, "an event") ? hipSuccess : fail(hipErrorInvalidDevice);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *created, unsigned flags) {
    if (!created || (flags & ~(hipEventBlockingSync | hipEventDisableTiming))) return fail(hipErrorInvalidValue);
    HOLD(events_lock);
    hipEvent_t event = rocm_double_allocate(sizeof *event);
    event->device = current_device;
    registry_add(&events, event);
    *created = event;
    return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
    HOLD(events_lock);
    hipError_t error = check_event(event);
    if (error) return error;
    registry_remove(&events, event);
    free(event);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    HOLD(events_lock);
    return check_event(event) ?: end_of_stream(stream, &event->recorded);
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    if (flags != 0) return fail(hipErrorInvalidValue);
    HOLD(events_lock);
    return check_event(event) ?: enqueue_wait(stream, event->recorded);
}
