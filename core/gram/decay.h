/* The RBF kernel's values in float64 from a table, at half the cost of vec_exp2(). On narrow rows
 * they are much of the work. */
#pragma once

#include <math.h>
#include <string.h>

#include "accel/simd/simd.h"
#include "core/gram/decay_table.h"

/* Both versions of decay() give weight * 2^(DECAY_BASE + level). */

#if SIMD_BYTES == 64

/* Two registers hold the short table, which is twice as quick as reading the long one. A level is
 * rounded down three times: to its whole part, to its entry, and for the remainder r. */
SPECIALISED Vec decay(double weight, const Vec *levels)
{
    enum {
        DOWN = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC
    };
    const UnalignedVec *table = (const UnalignedVec *)decay_short_table;
    Vec number = _mm512_add_round_pd(*levels, vec_all(ROUNDER / DECAY_SHORT_ENTRIES), DOWN);
    Vec entries = _mm512_permutex2var_pd(weight * table[0], (__m512i)number, weight * table[1]);
    Vec r = _mm512_reduce_pd(*levels, DECAY_SHORT_BITS << 4 | DOWN);

    /* The quintic that equals 2^r at six Chebyshev nodes of r's range. Its leading coefficient is
     * DECAY_SHORT_FACTOR, by which these are divided. */
    static const double TERMS[] = {7.0572735544537935, 40.73475725660089, 176.30328348248696,
                                   508.70374762772633, 733.9043739785781};
    Vec series = r + TERMS[0];
    UNROLLED
    for (size_t k = 1; k < sizeof TERMS / sizeof *TERMS; k++)
        series = series * r + TERMS[k];
    return _mm512_scalef_pd(entries, *levels) * series;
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
    Vec r = (Vec)((Bits)*levels & -((int64_t)1 << DECAY_SHIFT)) - *levels;

    /* Taylor's series for 2^-r. The cubic that is nearest over a step stands in for r^4. */
    const double h = M_LN2 * DECAY_STEP;
    const double c0 = 1 - h * h * h * h / 3072, c1 = (-1 + h * h * h / 96) * M_LN2,
                 c2 = (0.5 - 5 * h * h / 96) * M_LN2 * M_LN2;
    return weight * entries.all *
           (((r + c2 / DECAY_FACTOR) * r + c1 / DECAY_FACTOR) * r + c0 / DECAY_FACTOR);
}

#endif
