/* The RBF kernel's values in float64 from a table, at half the cost of vec_exp2(). On narrow rows
 * they are much of the work. */
#pragma once

#include <string.h>

#include "accel/simd/simd.h"
#include "core/gram/decay_table.h"

/* weight * exp(DECAY_BASE - level). The levels stay in memory, from where the entries' numbers are
 * the quickest to read. */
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

    /* Taylor's series for exp(-r). The cubic that is nearest over a step stands in for r^4. */
    const double h = DECAY_STEP;
    const double c0 = 1 - h * h * h * h / 3072, c1 = -1 + h * h * h / 96, c2 = 0.5 - 5 * h * h / 96;
    return weight * entries.all *
           (((r + c2 / DECAY_FACTOR) * r + c1 / DECAY_FACTOR) * r + c0 / DECAY_FACTOR);
}
