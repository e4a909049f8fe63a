/* See simd.h. */
#pragma once

#include "accel/simd/exponent.h"

enum {
    INTEGERS_PER_WORD = 0
};

static inline Vec vec_max(Vec a, Vec b)
{
    return vec_select(a > b, a, b);
}

static inline Vec vec_min(Vec a, Vec b)
{
    return vec_select(a < b, a, b);
}

static inline real vec_largest(Vec x)
{
    real largest = x[0];
    for (int lane = 1; lane < LANES; lane++)
        largest = x[lane] > largest ? x[lane] : largest;
    return largest;
}

static inline Vec vec_reciprocal(Vec x)
{
    return 1 / x;
}

static inline Bits words_dot(Bits sum, Bits from_vector, Bits from_rows)
{
    return sum + from_vector * from_rows;
}
