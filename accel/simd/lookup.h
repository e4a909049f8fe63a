/* Tables of sixteen unsigned 16-bit numbers, which are read for a vector of bytes at once. It is
 * for float32 variants with AVX2 or AVX-512. */
#pragma once

#include "accel/simd/simd.h"

#if SIMD_BYTES == 64
typedef __m512i Integers;
#define BY_WIDTH(for_avx2, for_avx512) for_avx512
#else
typedef __m256i Integers;
#define BY_WIDTH(for_avx2, for_avx512) for_avx2
#endif

enum {
    VECS_FOR_BYTES = sizeof(real) /* that have a lane for each byte of one vector */
};

/* The entries' low and high bytes, again in every 128 bits. */
typedef struct {
    Integers low, high;
} ShortTable;

/* A 16-bit number for each byte of a vector: for the first eight of every sixteen, and the rest. */
typedef struct {
    Integers half[2];
} Shorts;

static inline Integers repeated(const uint8_t bytes[16])
{
    __m128i once = _mm_loadu_si128((const __m128i *)bytes);
    return BY_WIDTH(_mm256_broadcastsi128_si256, _mm512_broadcast_i32x4)(once);
}

static inline ShortTable short_table(const uint8_t low_then_high[2][16])
{
    return (ShortTable){repeated(low_then_high[0]), repeated(low_then_high[1])};
}

static inline Integers look_up_bytes(Integers table, Bits indexes)
{
    return BY_WIDTH(_mm256_shuffle_epi8, _mm512_shuffle_epi8)(table, (Integers)indexes);
}

/* Each byte of `indexes` is under 16. */
static inline Shorts look_up(ShortTable table, Bits indexes)
{
    Integers low = look_up_bytes(table.low, indexes), high = look_up_bytes(table.high, indexes);
    return (Shorts){{BY_WIDTH(_mm256_unpacklo_epi8, _mm512_unpacklo_epi8)(low, high),
                     BY_WIDTH(_mm256_unpackhi_epi8, _mm512_unpackhi_epi8)(low, high)}};
}

/* Of numbers that count in 65,536ths. It rounds down. */
static inline Shorts fractions_product(Shorts a, Shorts b)
{
    return (Shorts){{BY_WIDTH(_mm256_mulhi_epu16, _mm512_mulhi_epu16)(a.half[0], b.half[0]),
                     BY_WIDTH(_mm256_mulhi_epu16, _mm512_mulhi_epu16)(a.half[1], b.half[1])}};
}

/* The sums lie in the order that is quickest, which sum_for_byte() knows. */
SPECIALISED void add_shorts(Vec sums[VECS_FOR_BYTES], real weight, Shorts shorts)
{
    typedef uint32_t Pairs __attribute__((vector_size(SIMD_BYTES)));
    UNROLLED
    for (size_t k = 0; k < VECS_FOR_BYTES; k++) {
        Pairs one_of_each = (Pairs)shorts.half[k / 2] >> (k % 2 * 16) & UINT16_MAX;
        sums[k] += weight * __builtin_convertvector((Bits)one_of_each, Vec);
    }
}

/* The sums may be those of several vectors of bytes, one after another. */
static inline real sum_for_byte(const Vec *sums, size_t byte)
{
    size_t vector = byte / SIMD_BYTES, sixteen = byte % SIMD_BYTES / 16, half = byte / 8 % 2;
    return sums[vector * VECS_FOR_BYTES + 2 * half + byte % 2][4 * sixteen + byte % 8 / 2];
}
