// Copies and fills. Host memory is read or written only when the copy runs, as it would be if it were pinned.
#include <string.h>

#include "internal.h"

struct copy {
    char *destination;
    const char *source;
    size_t destination_pitch, source_pitch, width, height;
};

struct fill {
    void *destination;
    int byte;
    size_t size;
};

static void run_copy(const void *arguments) {
    const struct copy *copy = arguments;
    for (size_t run = 0; run < copy->height; run++) {
        memmove(copy->destination + run * copy->destination_pitch, copy->source + run * copy->source_pitch,
                copy->width);
    }
}

static void run_fill(const void *arguments) {
    const struct fill *fill = arguments;
    memset(fill->destination, fill->byte, fill->size);
}

static void *map_side(struct footprint *footprint, bool is_on_device, struct region region) {
    if (is_on_device) return rocm_double_map(footprint, region);
    return rocm_double_is_host_memory(region.start) ? (void *)region.start : NULL;
}

hipError_t hipMemcpy2DAsync(void *destination, size_t destination_pitch, const void *source, size_t source_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
    bool to_device = kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice;
    bool from_device = kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice;
    if (!to_device && !from_device && kind != hipMemcpyHostToHost) return fail(hipErrorInvalidMemcpyDirection);
    if (width == 0 || height == 0) return rocm_double_check_stream(stream);
    if (destination_pitch < width || source_pitch < width) return fail(hipErrorInvalidPitchValue);
    struct footprint footprint = {0};
    struct region written = {.start = destination, .width = width, .pitch = destination_pitch, .height = height};
    struct region read = {.start = source, .width = width, .pitch = source_pitch, .height = height};
    struct copy copy = {map_side(&footprint, to_device, written), map_side(&footprint, from_device, read),
                        destination_pitch, source_pitch, width, height};
    if (!copy.destination || !copy.source) return fail(hipErrorInvalidValue);
    return rocm_double_enqueue(stream, run_copy, &copy, sizeof copy, &footprint, NULL);
}

hipError_t hipMemcpyAsync(void *destination, const void *source, size_t size, hipMemcpyKind kind, hipStream_t stream) {
    return hipMemcpy2DAsync(destination, size, source, size, size, 1, kind, stream);
}

hipError_t hipMemsetAsync(void *destination, int byte, size_t size, hipStream_t stream) {
    if (size == 0) return rocm_double_check_stream(stream);
    struct footprint footprint = {0};
    struct region written = {.start = destination, .width = size, .height = 1};
    struct fill fill = {rocm_double_map(&footprint, written), byte, size};
    if (!fill.destination) return fail(hipErrorInvalidValue);
    return rocm_double_enqueue(stream, run_fill, &fill, sizeof fill, &footprint, NULL);
}
