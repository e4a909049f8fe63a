/* Moves stored kernel values and words, whatever their size. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "accel/specialised.h"

/* Calls a SPECIALISED function with the size as a constant. */
#define BY_SIZE(size, function, ...)                                                               \
    ((size) == sizeof(uint16_t) ? function(sizeof(uint16_t), __VA_ARGS__)                          \
     : (size) == sizeof(float)  ? function(sizeof(float), __VA_ARGS__)                             \
                                : function(sizeof(double), __VA_ARGS__))

SPECIALISED void gather_sized(size_t size, char *out, const char *values, const uint32_t *from,
                              size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memmove(out + i * size, values + from[i] * size, size);
}

/* out[i] = values[from[i]]. The two may be the same array if no from[i] is under i. */
static inline void gather_values(size_t size, char *out, const char *values, const uint32_t *from,
                                 size_t count)
{
    BY_SIZE(size, gather_sized, out, values, from, count);
}

SPECIALISED void gather_ahead_sized(size_t size, char *out, const char *values, const char *next,
                                    const uint32_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(next + from[i] * size, 0, 1);
        memcpy(out + i * size, values + from[i] * size, size);
    }
}

/* The same for places too scattered for the processor to foresee: it fetches the next row's. */
static inline void gather_ahead(size_t size, char *out, const char *values, const char *next,
                                const uint32_t *from, size_t count)
{
    BY_SIZE(size, gather_ahead_sized, out, values, next, from, count);
}

SPECIALISED void spread_sized(size_t size, char *out, size_t stride, const char *values,
                              size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * stride, values + i * size, size);
}

/* Writes consecutive values `stride` bytes apart. */
static inline void spread_values(size_t size, char *out, size_t stride, const char *values,
                                 size_t count)
{
    BY_SIZE(size, spread_sized, out, stride, values, count);
}
