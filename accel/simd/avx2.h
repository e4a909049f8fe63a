/* See simd.h. */
#pragma once

#include <immintrin.h>

#include "accel/simd/exponent.h"

/* AVX2's byte product saturates, so features are 16 bits wide here. */
enum {
    INTEGERS_PER_WORD = 2
};

static inline Vec vec_max(Vec a, Vec b)
{
    return BY_PRECISION(_mm256_max_ps, _mm256_max_pd)(a, b);
}

static inline Vec vec_min(Vec a, Vec b)
{
    return BY_PRECISION(_mm256_min_ps, _mm256_min_pd)(a, b);
}

static inline real vec_largest(Vec x)
{
    /* Against the other half, the other quarter, and then the other eighth. */
    x = vec_max(x, (Vec)_mm256_permute2f128_ps((__m256)x, (__m256)x, 1));
    x = vec_max(x, (Vec)_mm256_permute_ps((__m256)x, _MM_SHUFFLE(1, 0, 3, 2)));
    if (LANES == 8)
        x = vec_max(x, (Vec)_mm256_permute_ps((__m256)x, _MM_SHUFFLE(2, 3, 0, 1)));
    return x[0];
}

static inline Vec vec_reciprocal(Vec x)
{
    return BY_PRECISION(_mm256_rcp_ps(x), 1 / x);
}

static inline Bits words_dot(Bits sum, Bits from_vector, Bits from_rows)
{
    return sum + (Bits)_mm256_madd_epi16((__m256i)from_vector, (__m256i)from_rows);
}

#if REAL_BITS == 32
static inline Bits pairs_dot(Bits sum, Bits from_vector, Bits from_rows)
{
    return words_dot(sum, from_vector, from_rows);
}

static inline Vec load_shorts(const uint16_t *shorts)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)shorts)));
}

static inline void store_shorts(uint16_t *shorts, Vec whole)
{
    __m256i integers = _mm256_cvtps_epi32(whole);
    _mm_storeu_si128((__m128i *)shorts, _mm_packus_epi32(_mm256_castsi256_si128(integers),
                                                         _mm256_extracti128_si256(integers, 1)));
}
#endif
