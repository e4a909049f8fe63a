/* Winograd's inner product, which trades a multiplication for two additions:
 *
 *     x0 z0 + x1 z1 = (x0 + z1) (x1 + z0) - x0 x1 - z0 z1
 *
 * The last two terms make up each row's *cross*, which is computed only once. Values are taken in
 * *triples*: two in this way, and one plainly. On a processor whose adders work beside its
 * multipliers, that keeps both busy, and takes two thirds of the time.
 *
 * S. Winograd, "A new algorithm for inner product", IEEE Transactions on Computers, 1968. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    TRIPLE = 3
};

/* The cross of `count` values, which lie `stride` apart. */
static inline double cross_of_doubles(const double *values, size_t stride, size_t count)
{
    double cross = 0;
    for (size_t at = 0; at + TRIPLE <= count; at += TRIPLE)
        cross += values[at * stride] * values[(at + 1) * stride];
    return cross;
}

static inline double cross_of_floats(const float *values, size_t count)
{
    double cross = 0;
    for (size_t at = 0; at + TRIPLE <= count; at += TRIPLE)
        cross += (double)values[at] * values[at + 1];
    return cross;
}

/* Whether to use these products. They need AVX-512, and then SVMPOOL_WINOGRAD may say 0 or 1. */
#ifdef __x86_64__
bool winograd_chosen(void);
#else
#define winograd_chosen() false
#endif
