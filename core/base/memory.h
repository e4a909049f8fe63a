/* Allocation for the solver, which has no GLib. */
#pragma once

#include <stdlib.h>

/* Zeros, or NULL if there is no memory: never for a count of 0. */
#define NEW_ARRAY(type, count) ((type *)calloc((count) + 1, sizeof(type)))

static inline void free_at(void *pointer)
{
    free(*(void **)pointer);
}

/* For a pointer that is freed when it goes out of scope. */
#define AUTO_FREE __attribute__((cleanup(free_at)))
