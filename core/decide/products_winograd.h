/* See products.h. A vector's words follow one with which its sums begin. That word and the row's
 * take out the crosses, so the products are exact. */
#pragma once

#include "accel/simd/integer_triples.h"
#include "core/decide/products.h"

/* A row's byte and a vector's add up to at most BYTE_OFFSET + 85 + 42, and their shorts to under
 * 2^15. A row's error weighs more, so its step is finer in bytes. With rounding's additions, two
 * lengths multiply to under 2^31. */
static const Limits ROW_LIMITS[ROUNDED_TYPES] = {{84.9F, INFINITY}, {16000, 46000}};
static const Limits VECTOR_LIMITS[ROUNDED_TYPES] = {{41.9F, INFINITY}, {16000, 46000}};

/* No sum has only 16 bits. */
static float longest_sum(const float *values, size_t count)
{
    (void)values, (void)count;
    return 0;
}

static int32_t vector_start_word(RoundedType type, const void *words, size_t count)
{
    if (type == ROUNDED_SHORTS)
        return -cross_of_shorts(words, count);
    int32_t sum = 0;
    for (size_t b = 0; b < count * sizeof(Word); b++)
        sum += ((const int8_t *)words)[b];
    return -cross_of_x_bytes(words, count) - BYTE_OFFSET * sum;
}

static void store_vector(RoundedType type, const Word *words, size_t count, int32_t *lane)
{
    lane[0] = vector_start_word(type, words, count);
    for (size_t w = 0; w < count; w++)
        lane[ROUNDED_GROUP * (1 + w)] = words[w];
}

static int32_t row_start_word(RoundedType type, const void *words, size_t count)
{
    return type == ROUNDED_SHORTS ? -cross_of_shorts(words, count)
                                  : -cross_of_z_bytes(words, count);
}

_Static_assert(STRIP_VECS == LINE_VECS, "a strip is the whole panel");

SPECIALISED void multiply(RoundedType type, const int32_t *group, const RoundedPanel *panel,
                          size_t words, size_t strip, Bits products[SUMS])
{
    UNROLLED
    for (size_t s = 0; s < SUMS; s++)
        products[s] = broadcast_word(group + s / STRIP_VECS) +
                      ((const Bits *)panel->start)[strip + s % STRIP_VECS];
    const Factors factors = {.x = group + ROUNDED_GROUP,
                             .vectors = ROUNDED_GROUP,
                             .vector_stride = 1,
                             .word_stride = ROUNDED_GROUP,
                             .z = (const Bits *)panel->words,
                             .vecs = LINE_VECS};
    multiply_triples(type == ROUNDED_BYTES ? BYTE_PRODUCTS : SHORT_PRODUCTS, factors, words, NULL,
                     0, products);
}
