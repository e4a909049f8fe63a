/* The RBF kernel's values in float64 from a table, at half the cost of vec_exp2(). On narrow rows
 * they are much of the work. */
#pragma once

#include <math.h>
#include <string.h>

#include "accel/simd/simd.h"
#include "core/gram/decay_table.h"

/* Both versions of decay() give weight * 2^(DECAY_BASE - level). Each series is for exp(-x), where
 * x is ln 2 times a remainder r. */

#if SIMD_BYTES == 64

/* Two registers hold the short table, which is twice as quick as reading the long one. */
SPECIALISED Vec decay(double weight, const Vec *levels)
{
    const UnalignedVec *table = (const UnalignedVec *)decay_short_table;
    Vec rounded = ROUNDER / DECAY_SHORT_ENTRIES - *levels;
    Vec exponent = rounded - ROUNDER / DECAY_SHORT_ENTRIES, r = *levels + exponent;
    Vec entries = _mm512_permutex2var_pd(weight * table[0], (__m512i)rounded, weight * table[1]);

    /* Taylor's series. The quartic that is nearest within h of 0 stands in for x^6. */
    const double h = M_LN2 / 2 / DECAY_SHORT_ENTRIES, hh = h * h;
    const double terms[] = {(1.0 / 24 + hh / 480) * pow(M_LN2, 4), -pow(M_LN2, 3) / 6,
                            (0.5 - hh * hh / 1280) * pow(M_LN2, 2), -M_LN2,
                            1 + hh * hh * hh / 23040};
    Vec series = r + terms[0] / DECAY_SHORT_FACTOR;
    UNROLLED
    for (size_t k = 1; k < sizeof terms / sizeof *terms; k++)
        series = series * r + terms[k] / DECAY_SHORT_FACTOR;
    return _mm512_scalef_pd(entries, exponent) * series;
}

#else

/* The levels stay in memory, from where the entries' numbers are the quickest to read. */
SPECIALISED Vec decay(double weight, const Vec *levels)
{
    union {
        double each[LANES];
        Vec all;
    } entries;
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        uint16_t number;
        memcpy(&number, (const char *)levels + lane * sizeof(double) + DECAY_SHIFT / 8,
               sizeof number);
        entries.each[lane] = decay_table[number];
    }
    Vec r = *levels - (Vec)((Bits)*levels & -((int64_t)1 << DECAY_SHIFT));

    /* Taylor's series. The cubic that is nearest over a step stands in for x^4. */
    const double h = M_LN2 * DECAY_STEP;
    const double c0 = 1 - h * h * h * h / 3072, c1 = (-1 + h * h * h / 96) * M_LN2,
                 c2 = (0.5 - 5 * h * h / 96) * M_LN2 * M_LN2;
    return weight * entries.all *
           (((r + c2 / DECAY_FACTOR) * r + c1 / DECAY_FACTOR) * r + c0 / DECAY_FACTOR);
}

#endif
