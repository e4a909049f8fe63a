/* The inner products of a tile of rounded vectors with a strip of rounded rows, with every sum in a
 * register. */
#pragma once

#include "accel/simd/bytes.h"
#include "core/decide/rounded.h"

enum {
    TILE_VECTORS = SIMD_BYTES == 64 ? ROUNDED_GROUP : ROUNDED_GROUP / 2,
    STRIP_VECS = 2,
    STRIP_ROWS = STRIP_VECS * LANES,
    SUMS = TILE_VECTORS * STRIP_VECS,
    SPAN_WORDS = ROUNDED_SPAN / 4,
};

/* A word of each vector, and of each row. Both begin with their starting words. */
typedef int32_t TileWords[TILE_VECTORS];
typedef Bits StripWords[STRIP_VECS];

SPECIALISED Bits vector_word(const TileWords words, size_t sum)
{
    return words[sum / STRIP_VECS] + (Bits){0};
}

/* Adds v0 z0 + v1 z1. AVX2 has more units that add than that multiply, so it takes Winograd's
 * (v0 + z1)(v1 + z0), which also adds v0 v1 + z0 z1. Sums begin without those, and may wrap round.
 */
SPECIALISED Bits twin_dot(Bits sum, Bits v0, Bits v1, Bits z0, Bits z1)
{
    if (SIMD_BYTES == 64)
        return pairs_dot(pairs_dot(sum, v0, z0), v1, z1);
    /* Left to itself, GCC loads the same words again and again. */
    Bits a, b;
    __asm__("vpaddw %3, %6, %1; vpaddw %4, %5, %2; vpmaddwd %1, %2, %1; vpaddd %1, %0, %0"
            : "+x"(sum), "=&x"(a), "=x"(b)
            : "x"(v0), "x"(v1), "x"(z0), "x"(z1));
    return sum;
}

SPECIALISED Bits wrapping_difference(Bits a, Bits b)
{
    typedef uint32_t Unsigned __attribute__((vector_size(SIMD_BYTES)));
    return (Bits)((Unsigned)a - (Unsigned)b);
}

SPECIALISED void multiply_shorts(const TileWords *tile, const StripWords *strip, size_t words,
                                 Bits products[SUMS])
{
    UNROLLED
    for (size_t s = 0; s < SUMS; s++)
        products[s] = wrapping_difference(vector_word(*tile, s), strip[0][s % STRIP_VECS]);
    tile++;
    strip++;
    for (const StripWords *end = strip + words / 2 * 2; strip < end; tile += 2, strip += 2) {
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            products[s] = twin_dot(products[s], vector_word(tile[0], s), vector_word(tile[1], s),
                                   strip[0][s % STRIP_VECS], strip[1][s % STRIP_VECS]);
    }
    if (words % 2) {
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            products[s] = pairs_dot(products[s], vector_word(*tile, s), strip[0][s % STRIP_VECS]);
    }
}

SPECIALISED void multiply_bytes(const TileWords *tile, const StripWords *strip, size_t words,
                                Bits products[SUMS])
{
    UNROLLED
    for (size_t s = 0; s < SUMS; s++)
        products[s] = (Bits){0};
    strip++;
    for (const StripWords *end = strip + words; strip < end;) {
        ByteSums sums[SUMS];
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            sums[s] = (ByteSums)vector_word(*tile, s);
        tile++;
        for (size_t w = smaller(end - strip, SPAN_WORDS); w > 0; w--, tile++, strip++) {
            UNROLLED
            for (size_t s = 0; s < SUMS; s++)
                sums[s] = bytes_dot(sums[s], strip[0][s % STRIP_VECS], vector_word(*tile, s));
        }
        UNROLLED
        for (size_t s = 0; s < SUMS; s++)
            products[s] += bytes_total(sums[s]);
    }
}
