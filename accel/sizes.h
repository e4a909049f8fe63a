/* Arithmetic on counts and sizes. */
#pragma once

#include <stddef.h>

enum {
    CACHE_LINE = 64, /* bytes */
    /* With so many, a round of SMO empties the caches, and each look at a row waits for memory. */
    LEAST_UNCACHED_ROWS = 1 << 16,
};

static inline size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t clamp(size_t value, size_t least, size_t most)
{
    return value < least ? least : smaller(value, most);
}
