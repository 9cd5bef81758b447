// Device memory. A device address lies in a reservation that the host cannot touch; the bytes live in a shadow.
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "internal.h"

// Reserved after each allocation, so that a pointer just past its end belongs to no other.
enum { GUARD_BYTES = 4096 };
// Some of OpenBLAS's kernels load one stride beyond an operand, which is before it if the stride is negative.
enum { SHADOW_SLACK_BYTES = 1 << 20 };

struct allocation {
    char *start, *shadow;
    size_t size;
    int device;
    bool is_poisoned;
    long queued_uses, queued_borrows;
};

static pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations;
static size_t allocated_bytes[DEVICE_COUNT];

static size_t reserved_bytes(size_t size) { return size + GUARD_BYTES; }

static size_t shadow_bytes(size_t size) { return size + 2 * SHADOW_SLACK_BYTES; }

// Orders allocations by address. A key equals the allocation in whose reservation it starts.
static int compare_allocations(const void *key, const void *member) {
    const struct allocation *sought = key, *allocation = member;
    uintptr_t address = (uintptr_t)sought->start, start = (uintptr_t)allocation->start;
    return address < start ? -1 : address - start >= reserved_bytes(allocation->size);
}

static struct allocation *find_allocation(const void *address) {
    struct allocation key = {.start = (char *)address};
    struct allocation **found = tfind(&key, &allocations, compare_allocations);
    return found ? *found : NULL;
}

static size_t room_after(const struct allocation *allocation, const void *address) {
    size_t offset = (const char *)address - allocation->start;
    return offset < allocation->size ? allocation->size - offset : 0;
}

// From the first byte of a region to past its last.
static size_t span(struct region region) {
    size_t bytes;
    bool overflows = __builtin_mul_overflow(region.height - 1, region.pitch, &bytes) ||
                     __builtin_add_overflow(bytes, region.width, &bytes);
    return overflows ? SIZE_MAX : bytes;
}

static char *map_pages(size_t bytes, int protection) {
    void *pages = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) rocm_double_abort("the host cannot map %zu bytes", bytes);
    return pages;
}

hipError_t hipMalloc(void **pointer, size_t size) {
    if (!pointer) return fail(hipErrorInvalidValue);
    *pointer = NULL;
    if (size == 0) return hipSuccess;
    HOLD(memory_lock);
    if (size > DEVICE_BYTES - allocated_bytes[current_device]) return fail(hipErrorOutOfMemory);
    struct allocation *allocation = rocm_double_allocate(sizeof *allocation);
    *allocation = (struct allocation){
        .start = map_pages(reserved_bytes(size), PROT_NONE),
        .shadow = map_pages(shadow_bytes(size), PROT_READ | PROT_WRITE) + SHADOW_SLACK_BYTES,
        .size = size,
        .device = current_device,
    };
    if (!tsearch(allocation, &allocations, compare_allocations)) rocm_double_abort("the host is out of memory");
    allocated_bytes[current_device] += size;
    *pointer = allocation->start;
    return hipSuccess;
}

// The real hipFree waits for the whole device. Doing so here would hide every missing wait that came before it.
hipError_t hipFree(void *pointer) {
    if (!pointer) return hipSuccess;
    HOLD(memory_lock);
    struct allocation *allocation = find_allocation(pointer);
    if (!allocation || allocation->start != pointer) return fail(hipErrorInvalidValue);
    if (!is_current_device(allocation->device, "memory")) return fail(hipErrorInvalidDevice);
    if (allocation->queued_uses > 0) {
        rocm_double_abort("hipFree of %zu bytes at %p, which queued work still uses: synchronize its stream first",
                          allocation->size, pointer);
    }
    tdelete(allocation, &allocations, compare_allocations);
    allocated_bytes[current_device] -= allocation->size;
    munmap(allocation->start, reserved_bytes(allocation->size));
    munmap(allocation->shadow - SHADOW_SLACK_BYTES, shadow_bytes(allocation->size));
    free(allocation);
    return hipSuccess;
}

void *rocm_double_map(struct footprint *footprint, struct region region) {
    HOLD(memory_lock);
    struct allocation *allocation = find_allocation(region.start);
    if (!allocation) {
        rocm_double_complain("%p is not device memory", region.start);
        return NULL;
    }
    if (!is_current_device(allocation->device, "memory")) return NULL;
    size_t room = room_after(allocation, region.start);
    if (span(region) > room) {
        rocm_double_complain("an operand at %p spans %zu bytes, and its allocation ends after %zu", region.start,
                             span(region), room);
        return NULL;
    }
    // All ones is a NaN in both precisions. Waiting for the first use lets a test fill a device at no cost to the host.
    if (!allocation->is_poisoned) memset(allocation->shadow, 0xff, allocation->size);
    allocation->is_poisoned = true;
    footprint->regions[footprint->count++] = region;
    return allocation->shadow + ((const char *)region.start - allocation->start);
}

size_t rocm_double_room(const void *address) {
    HOLD(memory_lock);
    const struct allocation *allocation = find_allocation(address);
    return allocation ? room_after(allocation, address) : 0;
}

bool rocm_double_is_host_memory(const void *address) {
    HOLD(memory_lock);
    if (address && !find_allocation(address)) return true;
    rocm_double_complain("%p is not host memory", address);
    return false;
}

static void count_uses(const struct footprint *footprint, int change) {
    HOLD(memory_lock);
    for (int i = 0; i < footprint->count; i++) {
        struct allocation *allocation = find_allocation(footprint->regions[i].start);
        if (!allocation) rocm_double_abort("%p was freed during a call that uses it", footprint->regions[i].start);
        allocation->queued_uses += change;
        if (footprint->regions[i].is_borrowed) allocation->queued_borrows += change;
    }
}

void retain_memory(const struct footprint *footprint) { count_uses(footprint, 1); }

void release_memory(const struct footprint *footprint) { count_uses(footprint, -1); }

bool involves_borrowing(const struct footprint *footprint) {
    HOLD(memory_lock);
    for (int i = 0; i < footprint->count; i++) {
        const struct allocation *allocation = find_allocation(footprint->regions[i].start);
        if (footprint->regions[i].is_borrowed || (allocation && allocation->queued_borrows > 0)) return true;
    }
    return false;
}

// Each run of a borrowed region is one element, so its first byte stands for it.
static bool touches_borrowed(struct region used, struct region borrowed) {
    if (!borrowed.is_borrowed) return false;
    for (size_t run = 0; run < borrowed.height; run++) {
        size_t offset = (uintptr_t)borrowed.start + run * borrowed.pitch - (uintptr_t)used.start;
        if (offset < span(used) && (used.pitch <= used.width || offset % used.pitch < used.width)) return true;
    }
    return false;
}

bool footprints_conflict(const struct footprint *first, const struct footprint *second) {
    for (int i = 0; i < first->count; i++) {
        for (int j = 0; j < second->count; j++) {
            struct region one = first->regions[i], other = second->regions[j];
            if (touches_borrowed(one, other) || touches_borrowed(other, one)) return true;
        }
    }
    return false;
}
