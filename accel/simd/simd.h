/* Vectors of the widest kind that an instruction set has. A file that includes this is compiled
 * once for each set and precision: the build defines SIMD_BYTES, REAL_BITS, and VARIANT, the name
 * under which the file exports its work (see meson.build here).
 *
 * Arithmetic and comparison are the compiler's vector operators. Each instruction set's header
 * adds the few operations that those cannot express well:
 *
 *     vec_max, vec_min    lane by lane; neither argument is a NaN
 *     vec_largest         the largest lane
 *     vec_reciprocal      to eleven bits or better
 *     vec_times_exp2      x * 2^n, given n + ROUNDER, where the result is a normal number
 *     INTEGERS_PER_WORD   how many features of 0 to 255 a 32-bit lane holds; 0 if that is no gain
 *     words_dot           adds the products of two lanes' integers to a 32-bit sum
 *
 * Where INTEGERS_PER_WORD is not 0, float32 also has these:
 *
 *     pairs_dot           as words_dot, for two signed 16-bit integers in a lane
 *     load_shorts         a lane from each unsigned 16-bit integer
 *     store_shorts        the reverse, for lanes that hold such numbers */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "accel/specialised.h"

#if REAL_BITS == 32
typedef float real;
typedef int32_t real_bits;
#define BY_PRECISION(for_float, for_double) for_float
#else
typedef double real;
typedef int64_t real_bits;
#define BY_PRECISION(for_float, for_double) for_double
#endif

/* Adding this leaves a small number's nearest integer in the low bits of the sum. */
#define ROUNDER BY_PRECISION(0x1.8p23F, 0x1.8p52)

typedef real Vec __attribute__((vector_size(SIMD_BYTES), may_alias));
typedef real_bits Bits __attribute__((vector_size(SIMD_BYTES), may_alias));
typedef real UnalignedVec __attribute__((vector_size(SIMD_BYTES), may_alias, aligned(1)));

enum {
    LANES = SIMD_BYTES / sizeof(real)
};

static inline Vec vec_all(real value)
{
    return value - (Vec){0};
}

static inline Vec vec_select(Bits mask, Vec yes, Vec no)
{
    return (Vec)((mask & (Bits)yes) | (~mask & (Bits)no));
}

static inline Bits lane_numbers(void)
{
    Bits numbers;
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

static inline double vec_sum(Vec x)
{
    double sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += x[lane];
    return sum;
}

#if SIMD_BYTES == 64
#include "accel/simd/avx512.h"
#elif SIMD_BYTES == 32
#include "accel/simd/avx2.h"
#else
#include "accel/simd/portable.h"
#endif
