/* Winograd's products of words that hold two 16-bit integers, or four bytes. */
#pragma once

#include "accel/simd/triples.h"

typedef uint16_t Shorts __attribute__((vector_size(SIMD_BYTES)));
typedef uint8_t Bytes __attribute__((vector_size(SIMD_BYTES)));

/* A byte of x is signed and one of z unsigned, and any two must add up to an unsigned byte. One
 * factor of their product must be signed, so it is lowered by this. */
enum {
    LOWERING = 128
};

SPECIALISED Bits paired_shorts(Bits sum, Bits x0, Bits x1, Bits z0, Bits z1)
{
    return pairs_dot(sum, (Bits)((Shorts)x0 + (Shorts)z1), (Bits)((Shorts)x1 + (Shorts)z0));
}

SPECIALISED Bits plain_bytes(Bits sum, Bits x, Bits z)
{
    return words_dot(sum, z, x);
}

SPECIALISED Bits paired_bytes(Bits sum, Bits x0, Bits x1, Bits z0, Bits z1)
{
    return words_dot(sum, (Bits)((Bytes)x0 + (Bytes)z1),
                     (Bits)((Bytes)x1 + ((Bytes)z0 ^ LOWERING)));
}

#define SHORT_PRODUCTS ((Products){pairs_dot, paired_shorts})
#define BYTE_PRODUCTS ((Products){plain_bytes, paired_bytes})

/* These give what `count` words add to each of their sums, beyond the inner product. */

static inline int32_t cross_of_shorts(const int16_t (*words)[2], size_t count)
{
    int32_t cross = 0;
    for (size_t w = 0; w + TRIPLE <= count; w += TRIPLE)
        cross += words[w][0] * words[w + 1][0] + words[w][1] * words[w + 1][1];
    return cross;
}

static inline int32_t cross_of_x_bytes(const int8_t (*words)[4], size_t count)
{
    int32_t cross = 0;
    for (size_t w = 0; w + TRIPLE <= count; w += TRIPLE)
        for (size_t b = 0; b < sizeof *words; b++)
            cross += words[w][b] * (words[w + 1][b] - LOWERING);
    return cross;
}

static inline int32_t cross_of_z_bytes(const uint8_t (*words)[4], size_t count)
{
    int32_t cross = 0;
    for (size_t w = 0; w + TRIPLE <= count; w += TRIPLE)
        for (size_t b = 0; b < sizeof *words; b++)
            cross += (words[w][b] - LOWERING) * words[w + 1][b];
    return cross;
}
