/* Powers of two in float64 from a table. That leaves a far shorter polynomial than vec_exp2()
 * needs, which on narrow rows is most of the work. */
#pragma once

#include "accel/simd/simd.h"
#include "core/gram/exact.h"

/* Leaves u's nearest whole number of 256ths in the low bits of `rounded`, and returns the
 * remainder. u lies within 1000 of 0. */
SPECIALISED Vec exp2_split(Vec u, Vec *rounded)
{
    const double rounder = 0x1.8p52 / EXACT_POWER_COUNT;
    Vec sum = *rounded = u + rounder;
    return u - (sum - rounder);
}

/* factor * 2^u to within a few roundings, from u's two parts. `rounded` should be in memory, from
 * where its low bytes are the quickest to read. */
SPECIALISED Vec exp2_by_table(double factor, Vec r, const Vec *rounded)
{
    typedef uint64_t Unsigned __attribute__((vector_size(SIMD_BYTES)));
    Vec power = {0};
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        power[lane] = exact_powers[((const uint8_t *)rounded)[lane * sizeof(double)]];
    power = (Vec)((Unsigned)power + ((Unsigned)*rounded << EXACT_POWER_SHIFT));

    /* Taylor's series for 2^r, divided by its last coefficient, which the table has instead. */
    const double e = M_LOG2E;
    Vec series = (((r + 4 * e) * r + 12 * e * e) * r + 24 * e * e * e) * r + 24 * e * e * e * e;
    return factor * power * series;
}
