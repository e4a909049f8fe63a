/* See simd.h. */
#pragma once

#include <immintrin.h>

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

static inline Vec vec_round(Vec x)
{
    return BY_PRECISION(_mm512_roundscale_ps, _mm512_roundscale_pd)(x, _MM_FROUND_NO_EXC);
}

static inline Vec vec_times_exp2(Vec x, Vec n)
{
    return BY_PRECISION(_mm512_scalef_ps, _mm512_scalef_pd)(x, n);
}

/* Unsigned bytes by signed bytes. With the intrinsic, GCC copies every sum twice a pass. */
static inline Bits words_dot(Bits sum, Bits from_vector, Bits from_rows)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(from_vector), "v"(from_rows));
    return sum;
}
