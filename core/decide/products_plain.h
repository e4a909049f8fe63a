/* See products.h. Each span of a vector's bytes follows a word with which its sums begin. */
#pragma once

#include "accel/simd/bytes.h"
#include "accel/sizes.h"
#include "core/decide/products.h"

enum {
    SPAN_WORDS = ROUNDED_SPAN / 4
};

/* A word of each of the panel's rows. */
typedef Bits WordLine[LINE_VECS];

/* With rounding's additions, two lengths multiply to under 2^15 for bytes and 2^31 for shorts, and
 * a pair of products of bytes stays under 2^15. A row's error weighs more, so its step is finer. */
static const Limits ROW_LIMITS[ROUNDED_TYPES] = {{125.9F, 248}, {32000, 46000}};
static const Limits VECTOR_LIMITS[ROUNDED_TYPES] = {{62.9F, 123}, {32000, 46000}};

/* bytes_dot() sums the halves of a span apart. */
static float longest_sum(const float *values, size_t count)
{
    float longest = 0;
    for (size_t first = 0; first < count; first += ROUNDED_SPAN) {
        const Vec *span = (const Vec *)(values + first);
        Vec squares = {0};
        UNROLLED
        for (size_t k = 0; k < ROUNDED_SPAN / LANES; k++)
            squares += span[k] * span[k];
        float halves[2] = {0};
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            halves[lane / 2 % 2] += squares[lane];
        float longer = halves[0] > halves[1] ? halves[0] : halves[1];
        longest = longer > longest ? longer : longest;
    }
    return longest;
}

/* What takes the rows' BYTE_OFFSET back out of a span's sums. */
static int32_t starting_word(const Word *words, size_t first, size_t end)
{
    ByteSums sums = {0};
    for (size_t w = first; w < end; w++)
        sums = bytes_dot(sums, BYTE_OFFSET * 0x01010101 + (Bits){0}, words[w] + (Bits){0});
    return ((Bits)-sums)[0];
}

static void store_vector(RoundedType type, const Word *words, size_t count, int32_t *lane)
{
    for (size_t w = 0, at = 0; w < count; w++) {
        if (type == ROUNDED_BYTES && w % SPAN_WORDS == 0)
            lane[ROUNDED_GROUP * at++] = starting_word(words, w, smaller(w + SPAN_WORDS, count));
        lane[ROUNDED_GROUP * at++] = words[w];
    }
}

static int32_t row_start_word(RoundedType type, const Word *words, size_t count)
{
    (void)type, (void)words, (void)count;
    return 0;
}

SPECIALISED void multiply_shorts(const int32_t *group, const WordLine *lines, size_t words,
                                 size_t strip, Bits products[SUMS])
{
    for (size_t w = 0; w < words; w++, group += ROUNDED_GROUP) {
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            products[s] = pairs_dot(products[s], group[s / STRIP_VECS] + (Bits){0},
                                    lines[w][strip + s % STRIP_VECS]);
    }
}

SPECIALISED void multiply_bytes(const int32_t *group, const WordLine *lines, size_t words,
                                size_t strip, Bits products[SUMS])
{
    for (size_t w = 0; w < words;) {
        ByteSums sums[SUMS];
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            sums[s] = (ByteSums)(group[s / STRIP_VECS] + (Bits){0});
        group += ROUNDED_GROUP;
        for (size_t end = smaller(w + SPAN_WORDS, words); w < end; w++, group += ROUNDED_GROUP) {
            UNROLLED
            for (size_t s = 0; s < SUMS; s++)
                sums[s] = bytes_dot(sums[s], lines[w][strip + s % STRIP_VECS],
                                    group[s / STRIP_VECS] + (Bits){0});
        }
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            products[s] += bytes_total(sums[s]);
    }
}

SPECIALISED void multiply(RoundedType type, const int32_t *group, const RoundedPanel *panel,
                          size_t words, size_t strip, Bits products[SUMS])
{
    UNROLLED
    for (size_t s = 0; s < SUMS; s++)
        products[s] = (Bits){0};
    if (type == ROUNDED_BYTES)
        multiply_bytes(group, (const WordLine *)panel->words, words, strip, products);
    else
        multiply_shorts(group, (const WordLine *)panel->words, words, strip, products);
}
