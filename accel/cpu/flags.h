/* The kernels for rows of flags, which kernels.c includes. */
#pragma once

#include <string.h>

#include "accel/cpu/strips.h"

enum {
    FLAG_VECS = FLAG_LINE_BYTES / SIMD_BYTES
};

typedef uint8_t Bytes __attribute__((vector_size(SIMD_BYTES), may_alias));

/* How many of the panel's flags each row has. */
SPECIALISED void count_shared(const Vec *tile, const Word *panel, Bytes counts[FLAG_VECS])
{
    UNROLLED
    for (size_t k = 0; k < FLAG_VECS; k++)
        counts[k] = (Bytes){0};
    const Word *offset = panel + 2;
    for (const Word *end = offset + panel[0].bits; offset < end; offset += FLAGS_AT_ONCE) {
        UNROLLED
        for (size_t s = 0; s < FLAGS_AT_ONCE * FLAG_VECS; s++) {
            const Bytes *line = (const Bytes *)((const char *)tile + offset[s / FLAG_VECS].bits);
            counts[s % FLAG_VECS] += line[s % FLAG_VECS];
        }
    }
}

static inline void measure_flags(const Vec *tile, const Word *panel, Vec *measures)
{
    Bytes counts[FLAG_VECS];
    count_shared(tile, panel, counts);
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++) {
        Bits count = (Bits)counts[k % FLAG_VECS] >> (k / FLAG_VECS * 8) & 0xff;
        measures[k] = __builtin_convertvector(count, Vec) + panel[1].value + tile[k];
    }
}

#if REAL_BITS == 32 && SIMD_BYTES > 16

#include "accel/simd/lookup.h"

/* How many flags each row has. Its term is minus half of that. */
static inline void count_own(const Vec *tile, Bytes counts[FLAG_VECS])
{
    memset(counts, 0, FLAG_LINE_BYTES);
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        counts[k % FLAG_VECS] |=
            (Bytes)(__builtin_convertvector(-2 * tile[k], Bits) << (k / FLAG_VECS * 8));
}

/* A value is the product of a factor for each hexadecimal digit of its distance. */
SPECIALISED void weigh_distances(ShortTable ones, ShortTable sixteens,
                                 const Bytes distances[FLAG_VECS], real weight, Vec *sums)
{
    UNROLLED
    for (size_t k = 0; k < FLAG_VECS; k++) {
        Shorts low = look_up(ones, (Bits)(distances[k] & 15));
        Shorts high = look_up(sixteens, (Bits)(distances[k] >> 4));
        add_shorts(sums + k * VECS_FOR_BYTES, weight, fractions_product(low, high));
    }
}

static void add_looked_up(const TileShape *shape, const void *tile, const void *panels,
                          const double *coef, size_t count, double *f)
{
    ShortTable ones = short_table(shape->factors.ones);
    ShortTable sixteens = short_table(shape->factors.sixteens);
    Bytes own[FLAG_VECS], shared[FLAG_VECS], distances[FLAG_VECS] = {0};
    count_own(tile, own);

    /* Each vector is weighed while the next is counted, so that neither waits for the other. */
    Vec sums[LINE_VECS] = {0};
    real weight = 0;
    for (size_t v = 0, stride = shape->panel_bytes; v < count; v++) {
        const Word *panel = (const Word *)((const char *)panels + v * stride);
        count_shared(tile, panel, shared);
        weigh_distances(ones, sixteens, distances, weight, sums);
        UNROLLED
        for (size_t k = 0; k < FLAG_VECS; k++)
            distances[k] = own[k] + (uint8_t)panel[0].bits - 2 * shared[k];
        weight = (real)coef[v];
    }
    weigh_distances(ones, sixteens, distances, weight, sums);

#pragma GCC unroll 64
    for (size_t r = 0; r < FLAG_LINE_BYTES; r++)
        f[r] += sum_for_byte(sums, flag_byte(r)) * (1.0 / LOOKED_UP_ONE);
}

#define ADD_LOOKED_UP add_looked_up
#else
#define ADD_LOOKED_UP NULL
#endif
