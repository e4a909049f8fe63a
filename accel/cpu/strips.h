/* What the files of kernels share. Each is compiled for every instruction set. */
#pragma once

#include "accel/cpu/kernels.h"
#include "accel/simd/functions.h"
#include "accel/sizes.h"

enum {
    LINE_VECS = LINE_BYTES / SIMD_BYTES,
    SUM_REGISTERS = SIMD_BYTES == 64 ? 16 : 8, /* half of the register file */
    STRIP_VECS = SUM_REGISTERS / GROUP,
    /* For each word of each panel and strip, so that a chunk's panels fetch a whole tile. */
    BYTES_AHEAD = STRIP_VECS * SIMD_BYTES * GROUP / CHUNK,
};

typedef union __attribute__((may_alias)) {
    real value;
    real_bits bits;
} Word;

/* A measure uses only one of these, and the compiler drops the other. */
typedef struct {
    Vec reals;
    Bits integers;
} Sum;

/* Adds the products of two lanes' integers to a 32-bit sum. */
typedef Bits IntegerDot(Bits sum, Bits from_vector, Bits from_rows);

SPECIALISED void clear_sums(Sum *sums, size_t count)
{
    UNROLLED
    for (size_t s = 0; s < count; s++) {
        sums[s].reals = (Vec){0};
        sums[s].integers = (Bits){0};
    }
}

SPECIALISED void combine(Measure measure, IntegerDot *dot, Sum *sum, Word from_vector,
                         Vec from_rows)
{
    if (measure == MEASURE_INTEGER)
        sum->integers = dot(sum->integers, from_vector.bits + (Bits){0}, (Bits)from_rows);
    else if (measure == MEASURE_PRODUCT)
        sum->reals += from_vector.value * from_rows;
    else
        sum->reals += (from_rows - from_vector.value) * (from_rows - from_vector.value);
}

/* The terms are added to each other first, so that a pair's order changes no bit. */
SPECIALISED Vec complete(Measure measure, const Sum *sum, real vector_term, Vec row_terms)
{
    if (measure == MEASURE_INTEGER)
        return __builtin_convertvector(sum->integers, Vec) + (vector_term + row_terms);
    return measure == MEASURE_PRODUCT ? sum->reals + (vector_term + row_terms) : sum->reals / -2;
}

/* One dense panel against one strip, with every sum in a register. Meanwhile it fetches a share of
 * the next tile, from `ahead` on. */
SPECIALISED void measure_dense_strip(Measure measure, IntegerDot *dot, size_t words,
                                     const Vec *strip, const Word *panel, const char *ahead,
                                     Vec *measures)
{
    Sum sums[SUM_REGISTERS];
    clear_sums(sums, SUM_REGISTERS);
#pragma GCC unroll 2
    for (size_t w = 1; w <= words; w++) {
        __builtin_prefetch(ahead + w * BYTES_AHEAD, 0, 2);
        UNROLLED
        for (size_t s = 0; s < SUM_REGISTERS; s++)
            combine(measure, dot, &sums[s], panel[s / STRIP_VECS * (1 + words) + w],
                    strip[w * STRIP_VECS + s % STRIP_VECS]);
    }
    UNROLLED
    for (size_t s = 0; s < SUM_REGISTERS; s++)
        measures[s / STRIP_VECS * LINE_VECS + s % STRIP_VECS] = complete(
            measure, &sums[s], panel[s / STRIP_VECS * (1 + words)].value, strip[s % STRIP_VECS]);
}

typedef void StripMeasurer(size_t words, const Vec *strip, const Word *panel, const char *ahead,
                           Vec *measures);

SPECIALISED void measure_dense(StripMeasurer *measure_strip, const TileShape *shape,
                               const Vec *tile, const Word *panels, size_t count, Vec *measures)
{
    size_t words = shape->words;
    const char *ahead = (const char *)tile + shape->tile_bytes;
    for (size_t p = 0; p < count; p++)
        for (size_t first = 0; first < LINE_VECS; first += STRIP_VECS, ahead += words * BYTES_AHEAD)
            measure_strip(words, tile + first * (1 + words), panels + p * GROUP * (1 + words),
                          ahead, measures + p * GROUP * LINE_VECS + first);
}

/* Stored lines lie too far apart for the processor to foresee. */
static inline void prefetch_line(char *const *out, size_t v, size_t lines, size_t offset,
                                 size_t bytes)
{
    enum {
        AHEAD = 8
    };
    for (size_t byte = 0; v + AHEAD < lines && byte < bytes; byte += CACHE_LINE)
        __builtin_prefetch(out[v + AHEAD] + offset + byte, 1);
}

static inline void add_to_f(const Vec *sums, size_t vecs, double unit, double *f)
{
    for (size_t r = 0; r < vecs * LANES; r++)
        f[r] += unit * ((const Word *)sums)[r].value;
}

static inline double distance(const double *values, const double *centre, size_t count,
                              double *largest)
{
    double square = 0, most = *largest;
#pragma omp simd reduction(+ : square) reduction(max : most)
    for (size_t i = 0; i < count; i++) {
        double difference = fabs(values[i] - centre[i]);
        square += difference * difference;
        most = difference > most ? difference : most;
    }
    *largest = most;
    return square;
}
