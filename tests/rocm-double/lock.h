#pragma once

#include <pthread.h>

static inline void unlock_held(pthread_mutex_t **held) { pthread_mutex_unlock(*held); }

// Holds a mutex to the end of the enclosing block.
#define HOLD(mutex) __attribute__((cleanup(unlock_held))) pthread_mutex_t *held = (pthread_mutex_lock(&mutex), &mutex)
