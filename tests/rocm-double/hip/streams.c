// Streams. Work runs as late as it may: when its stream is synchronized, or when a stream that is running waits for
// it. So a missing wait gives a wrong answer every time, where hardware would give one now and then.
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

struct work {
    struct work *next;
    uint64_t serial;
    struct position awaited;
    void (*run)(const void *);
    struct footprint footprint;
    alignas(max_align_t) char arguments[];
};

struct ihipStream_t {
    hipStream_t next;
    uint64_t id;
    int device;
    // A destroyed stream stays until its work has run, since other streams may still wait for it.
    bool is_destroyed;
    struct work *first, *last;
    // See `mark_predecessors`.
    uint64_t marked_serial;
};

// Also held while work runs: one thread computes at a time, and streams that wait for each other cannot deadlock.
static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static hipStream_t streams;
static uint64_t last_id, last_serial;

static hipError_t check_stream(hipStream_t stream) {
    for (hipStream_t known = streams; known; known = known->next) {
        if (known != stream || known->is_destroyed) continue;
        return is_current_device(stream->device, "a stream") ? hipSuccess : fail(hipErrorInvalidDevice);
    }
    if (!stream) rocm_double_complain("the default stream is refused, because it would order all others");
    return fail(hipErrorInvalidHandle);
}

static hipStream_t find_stream(uint64_t id) {
    hipStream_t stream = streams;
    while (stream && stream->id != id) stream = stream->next;
    return stream;
}

static void free_finished_streams(void) {
    for (hipStream_t *link = &streams; *link;) {
        hipStream_t stream = *link;
        if (stream->is_destroyed && !stream->first) {
            *link = stream->next;
            free(stream);
        } else {
            link = &stream->next;
        }
    }
}

static struct work *append_work(hipStream_t stream, size_t argument_bytes) {
    struct work *work = rocm_double_allocate(sizeof *work + argument_bytes);
    work->serial = ++last_serial;
    *(stream->first ? &stream->last->next : &stream->first) = work;
    return stream->last = work;
}

// A wait names only earlier work, so the recursion is at most one level deep for each stream.
static void run_up_to(struct position end) {
    hipStream_t stream = find_stream(end.stream_id);
    while (stream && stream->first && stream->first->serial <= end.serial) {
        struct work *work = stream->first;
        stream->first = work->next;
        if (work->run) {
            work->run(work->arguments);
            release_memory(&work->footprint);
        } else {
            run_up_to(work->awaited);
        }
        free(work);
    }
}

static void mark_up_to(struct position end) {
    hipStream_t stream = find_stream(end.stream_id);
    if (!stream || end.serial <= stream->marked_serial) return;
    uint64_t marked_before = stream->marked_serial;
    stream->marked_serial = end.serial;
    for (const struct work *work = stream->first; work && work->serial <= end.serial; work = work->next) {
        if (!work->run && work->serial > marked_before) mark_up_to(work->awaited);
    }
}

// Sets `marked_serial` of each stream to the last of its work that must run before new work on `successor`.
static void mark_predecessors(hipStream_t successor) {
    for (hipStream_t stream = streams; stream; stream = stream->next) stream->marked_serial = 0;
    mark_up_to((struct position){successor->id, last_serial});
}

static bool is_ordered_after(hipStream_t successor, struct position position) {
    hipStream_t stream = find_stream(position.stream_id);
    if (!stream || stream == successor || !stream->first || stream->first->serial > position.serial) return true;
    mark_predecessors(successor);
    return position.serial <= stream->marked_serial;
}

// Work runs whole here, so no other stream could ever see a borrowed input in its changed state. The race is
// therefore found from the order of the queues.
static bool races_on_borrowed_memory(hipStream_t successor, const struct footprint *footprint) {
    if (!involves_borrowing(footprint)) return false;
    mark_predecessors(successor);
    for (hipStream_t stream = streams; stream; stream = stream->next) {
        for (const struct work *work = stream->first; work; work = work->next) {
            if (work->serial > stream->marked_serial && footprints_conflict(footprint, &work->footprint)) return true;
        }
    }
    return false;
}

hipError_t rocm_double_check_stream(hipStream_t stream) {
    HOLD(streams_lock);
    return check_stream(stream);
}

hipError_t rocm_double_enqueue(hipStream_t stream, void (*run)(const void *), const void *arguments, size_t size,
                               const struct footprint *footprint, struct position *chain) {
    HOLD(streams_lock);
    hipError_t error = check_stream(stream);
    if (error) return error;
    if (chain && !is_ordered_after(stream, *chain)) {
        rocm_double_complain("two streams use the workspace of one handle with no wait between them");
        return fail(hipErrorIllegalState);
    }
    if (races_on_borrowed_memory(stream, footprint)) {
        rocm_double_complain("two streams use reflectors with no wait between them, and ormqr or orgqr changes them");
        return fail(hipErrorIllegalState);
    }
    retain_memory(footprint);
    struct work *work = append_work(stream, size);
    work->run = run;
    work->footprint = *footprint;
    memcpy(work->arguments, arguments, size);
    if (chain) *chain = (struct position){stream->id, work->serial};
    return hipSuccess;
}

hipError_t end_of_stream(hipStream_t stream, struct position *end) {
    HOLD(streams_lock);
    hipError_t error = check_stream(stream);
    if (!error) *end = (struct position){stream->id, last_serial};
    return error;
}

hipError_t enqueue_wait(hipStream_t stream, struct position awaited) {
    HOLD(streams_lock);
    hipError_t error = check_stream(stream);
    if (!error) append_work(stream, 0)->awaited = awaited;
    return error;
}

// HIP clamps a priority to its range, and no priority makes work run any sooner here.
hipError_t hipStreamCreateWithPriority(hipStream_t *created, unsigned flags, int priority) {
    (void)priority;
    if (!created || (flags != hipStreamDefault && flags != hipStreamNonBlocking)) return fail(hipErrorInvalidValue);
    HOLD(streams_lock);
    hipStream_t stream = rocm_double_allocate(sizeof *stream);
    *stream = (struct ihipStream_t){.next = streams, .id = ++last_id, .device = current_device};
    *created = streams = stream;
    return hipSuccess;
}

// HIP does not promise that this waits, so it runs nothing.
hipError_t hipStreamDestroy(hipStream_t stream) {
    HOLD(streams_lock);
    hipError_t error = check_stream(stream);
    if (error) return error;
    stream->is_destroyed = true;
    free_finished_streams();
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    HOLD(streams_lock);
    hipError_t error = check_stream(stream);
    if (error) return error;
    run_up_to((struct position){stream->id, last_serial});
    free_finished_streams();
    return hipSuccess;
}
