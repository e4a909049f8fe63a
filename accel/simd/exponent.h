/* Scaling by powers of two, for instruction sets that have nothing better. */
#pragma once

#define MANTISSA_BITS BY_PRECISION(23, 52)

static inline Vec vec_times_exp2(Vec x, Vec rounded)
{
    typedef BY_PRECISION(uint32_t, uint64_t) Unsigned __attribute__((vector_size(SIMD_BYTES)));
    return (Vec)((Unsigned)x + ((Unsigned)rounded << MANTISSA_BITS));
}
