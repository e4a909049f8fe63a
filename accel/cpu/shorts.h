/* Values of the RBF kernel in 16 bits, for the kernels whose rows are rounded. That errs no more
 * than the rows' rounding does, and halves what storing a value costs. */
#pragma once

#include <string.h>

#include "accel/cpu/strips.h"

static const double UNIT = 1.0 / UINT16_MAX;

/* In units. */
static inline Vec value_of(Curve curve, Vec measure)
{
    Vec value = vec_min(vec_curve(ACCEL_RBF, curve, measure), vec_all(1));
    return (value * UINT16_MAX + ROUNDER) - ROUNDER;
}

static inline void store(const Curve *shared, const void *measures, size_t lines, char *const *out,
                         size_t offset, bool seeded)
{
    (void)seeded;
    const Curve curve = *shared;
    const Vec *line = measures;
    for (size_t v = 0; v < lines; v++, line += LINE_VECS) {
        prefetch_line(out, v, lines, offset, LINE_BYTES / 2);
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            store_shorts((uint16_t *)(out[v] + offset) + k * LANES, value_of(curve, line[k]));
    }
}

static inline void add_measures(const Curve *shared, const void *measures, const double *coef,
                                size_t lines, double *f)
{
    const Curve curve = *shared;
    Vec sums[LINE_VECS] = {0};
    for (size_t v = 0; v < lines; v++) {
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            sums[k] += (real)coef[v] * value_of(curve, ((const Vec *)measures)[v * LINE_VECS + k]);
    }
    add_to_f(sums, LINE_VECS, UNIT, f);
}

static inline void add_stored(char *const *rows, size_t offset, const double *coef, size_t count,
                              size_t lines, double *f)
{
    Vec sums[SPAN_LINES * LINE_VECS];
    memset(sums, 0, lines * LINE_BYTES);
    for (size_t v = 0; v < count; v++) {
        const uint16_t *values = (const uint16_t *)(rows[v] + offset);
        const uint16_t *next = (const uint16_t *)(rows[v + 1 < count ? v + 1 : v] + offset);
        real weight = (real)coef[v];
        for (size_t line = 0; line < lines * LINE_VECS; line += LINE_VECS) {
            __builtin_prefetch(next + line * LANES);
            __builtin_prefetch(next + line * LANES + 32);
            UNROLLED
            for (size_t k = 0; k < LINE_VECS; k++)
                sums[line + k] += weight * load_shorts(values + (line + k) * LANES);
        }
    }
    add_to_f(sums, lines * LINE_VECS, UNIT, f);
}

/* From the end, so that no value is overwritten before it is read. */
static inline void widen(void *values, size_t count)
{
    size_t left = count;
    for (; left >= LANES; left -= LANES)
        *(UnalignedVec *)((float *)values + left - LANES) =
            load_shorts((uint16_t *)values + left - LANES) * (real)UNIT;
    while (left-- > 0) {
        uint16_t value;
        memcpy(&value, (uint16_t *)values + left, sizeof value);
        ((Word *)values)[left].value = (real)value * (real)UNIT;
    }
}
