/* See simd.h. */
#pragma once

#include <immintrin.h>
#include <string.h>

enum {
    INTEGERS_PER_WORD = 4
};

static inline Vec vec_max(Vec a, Vec b)
{
    return BY_PRECISION(_mm512_max_ps, _mm512_max_pd)(a, b);
}

static inline Vec vec_min(Vec a, Vec b)
{
    return BY_PRECISION(_mm512_min_ps, _mm512_min_pd)(a, b);
}

static inline real vec_largest(Vec x)
{
    return BY_PRECISION(_mm512_reduce_max_ps, _mm512_reduce_max_pd)(x);
}

static inline Vec vec_reciprocal(Vec x)
{
    return BY_PRECISION(_mm512_rcp14_ps, _mm512_rcp14_pd)(x);
}

static inline Vec vec_times_exp2(Vec x, Vec rounded)
{
    return BY_PRECISION(_mm512_scalef_ps, _mm512_scalef_pd)(x, rounded - ROUNDER);
}

/* Loads a word into every lane. A float's broadcast takes a turn at an arithmetic unit, and an
 * integer's does not. */
static inline Bits broadcast_word(const void *word)
{
    real_bits bits;
    memcpy(&bits, word, sizeof bits);
    return bits + (Bits){0};
}

/* Keeps a value in a register, and a loop's steps in the order written. */
static inline Bits in_register(Bits x)
{
    __asm__ volatile("" : "+v"(x));
    return x;
}

/* Unsigned bytes by signed bytes. With the intrinsic, GCC copies every sum twice a pass. */
static inline Bits words_dot(Bits sum, Bits from_vector, Bits from_rows)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(from_vector), "v"(from_rows));
    return sum;
}

#if REAL_BITS == 32
static inline Bits pairs_dot(Bits sum, Bits from_vector, Bits from_rows)
{
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(from_vector), "v"(from_rows));
    return sum;
}

static inline Vec load_shorts(const uint16_t *shorts)
{
    return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)shorts)));
}

static inline void store_shorts(uint16_t *shorts, Vec whole)
{
    _mm256_storeu_si256((__m256i *)shorts, _mm512_cvtepi32_epi16(_mm512_cvtps_epi32(whole)));
}
#endif
