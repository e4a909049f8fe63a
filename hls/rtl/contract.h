/* What the 16-bit row kernel and its host agree on. hls/design.h has the kernel's arguments, and
 * its name, whose version is that of this file.
 *
 * `matrix` holds rows of 16-bit integers. A row is stored in whole words, and may leave out any
 * zeros at its end. None has over `words` words, which is from 1 to ROWS16_MAX_WORDS. A launch
 * pairs every row of the list `held` with every row of the list `streamed`. In each pass the tile
 * holds the next few of the first list, its "vectors", while the second streams by.
 *
 * A row of integers q stands for the real row u = q step 2^-(14 + shift). For two rows,
 *
 *     product = (q.q' step step') >> (shift + shift')
 *
 * is u.u' with ROWS16_PRODUCT_BITS fraction bits, and is cut to ROWS16_WHOLE_PRODUCT_BITS. That is
 * the linear kernel's value, which must fit 32 bits. RBF's is 2^-(half_norm + half_norm' -
 * product), or 1 if that is less, with ROWS16_RBF_BITS fraction bits. A row's half_norm is half of
 * its squared length. Both values are symmetric, to the bit.
 *
 * `results` receives, for each pass and then each streamed row, its int32 values with the pass's
 * vectors, and zeros for columns that the pass leaves empty. With ROWS16_SUMMED it receives instead
 * one int64 for each streamed row: the sum over the held rows of
 * (value weight) >> ROWS16_TERM_SHIFT. Zeros fill the last word, and a report follows. */
#pragma once

#include <stdint.h>

#include "hls/design.h"

enum {
    ROWS16_LANES = WORD_BYTES / sizeof(int16_t),
    ROWS16_MAX_WORDS = 256,
    ROWS16_MAX_VECTORS = 128,
    ROWS16_LEAST_ROW_CYCLES = 16, /* in a pass: so many columns share one kernel function */
    ROWS16_MAX_SUMMED = 1 << 16,  /* held rows, whose sum then cannot overflow */
    ROWS16_MAX_STEP = (1 << 15) - 1,
    ROWS16_MAX_SHIFT = 31,
    ROWS16_MAX_WEIGHT = (1 << 26) - 1,
    ROWS16_PRODUCT_BITS = 28,
    ROWS16_WHOLE_PRODUCT_BITS = 48,
    ROWS16_RBF_BITS = 30,
    ROWS16_TERM_SHIFT = 11,
};

/* The flags of ROWS16_MODE. */
enum {
    ROWS16_RBF = 1,
    ROWS16_SUMMED = 2,
};

/* A row in a list. A list is read in whole words. */
typedef struct {
    uint64_t first_word : 29, last_index : 8; /* its words are first_word + 0 to last_index */
    int64_t weight : 27;
    uint64_t step : 15, shift : 5, half_norm : 44;
} Rows16Entry;

/* A launch with an empty list writes only this, which is how a host learns the tile's size. */
typedef struct {
    uint64_t cycles; /* from the start until the last result was acknowledged */
    uint32_t vectors;
    uint32_t bus_error;
    uint8_t zeros[WORD_BYTES - 16];
} Rows16Report;

static inline uint64_t rows16_passes(const uint32_t *scalars, unsigned vectors)
{
    return ((uint64_t)scalars[ROWS16_HELD_COUNT] + vectors - 1) / vectors;
}

/* The words of `results` that come before the report. */
static inline uint64_t rows16_result_words(const uint32_t *scalars, unsigned vectors)
{
    uint64_t rows = scalars[ROWS16_STREAMED_COUNT], passes = rows16_passes(scalars, vectors);
    if (passes && scalars[ROWS16_MODE] & ROWS16_SUMMED)
        return (rows * sizeof(int64_t) + WORD_BYTES - 1) / WORD_BYTES;
    return passes * rows * vectors * sizeof(int32_t) / WORD_BYTES;
}
