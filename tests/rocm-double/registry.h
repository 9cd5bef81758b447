// A set of live objects, so that a stale or made-up handle is refused without being read. The caller locks.
#pragma once

#include <search.h>
#include <stdbool.h>
#include <stdint.h>

#include "device.h"

struct registry {
    void *tree;
};

static inline int compare_addresses(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static inline void registry_add(struct registry *registry, const void *object) {
    if (!tsearch(object, &registry->tree, compare_addresses)) rocm_double_abort("the host is out of memory");
}

static inline bool registry_has(const struct registry *registry, const void *object) {
    return tfind(object, &registry->tree, compare_addresses);
}

static inline void registry_remove(struct registry *registry, const void *object) {
    tdelete(object, &registry->tree, compare_addresses);
}
