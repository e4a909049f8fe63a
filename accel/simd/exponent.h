/* Rounding and scaling by powers of two, for instruction sets that have nothing better. */
#pragma once

/* Adding this leaves a small number's nearest integer in the low bits of the sum. */
#define ROUNDER BY_PRECISION(0x1.8p23F, 0x1.8p52)
#define MANTISSA_BITS BY_PRECISION(23, 52)

static inline Vec vec_round(Vec x)
{
    return (x + ROUNDER) - ROUNDER;
}

static inline Vec vec_times_exp2(Vec x, Vec n)
{
    typedef BY_PRECISION(uint32_t, uint64_t) Unsigned __attribute__((vector_size(SIMD_BYTES)));
    return (Vec)((Unsigned)x + ((Unsigned)(n + ROUNDER) << MANTISSA_BITS));
}
