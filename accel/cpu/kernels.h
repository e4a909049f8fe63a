/* The only code here that knows the instruction set, and the layouts that it reads.
 *
 * Everything is made of words. A word is one feature as a float or double, or several features as
 * small integers in 32 bits. A line is one word from each of 64 rows (32 in float64). */
#pragma once

#include "accel/simd/curve.h"

enum {
    LINE_BYTES = 256,
    FLAG_LINE_BYTES = 64, /* a line of flags has only a byte for each row */
    FLAGS_AT_ONCE = 4,
    GROUP = 4,  /* vectors that share each load of a line, where their words mostly coincide */
    CHUNK = 32, /* vectors whose sum is rounded to the precision before it joins f */
    SPAN_LINES = 32,
    MOST_LANES = 16,
    BLOCK_FEATURES = 128,           /* of a row in bytes, which share a step */
    LOOKED_UP_ONE = UINT16_MAX - 1, /* a kernel value of 1, in 16 bits */
};

/* How the words of two rows combine into their measure (see curve.h). */
typedef enum {
    MEASURE_PRODUCT,
    MEASURE_DIFFERENCE, /* RBF only: twice the work, but nothing cancels */
    MEASURE_INTEGER,    /* float32 only */
    MEASURE_FLAGS,      /* float32 only: counts the features that both rows have, up to 255 */
} Measure;

/* RBF's value for flags that differ in 16 h + l places is ones[l] * sixteens[h] / 65,536. Each
 * table has its entries' low bytes, and then their high ones. */
typedef struct {
    uint8_t ones[2][16], sixteens[2][16];
} DigitFactors;

/* A sum in parts, one for each lane of the vector unit. */
typedef struct {
    double of[MOST_LANES];
} LaneSums;

/* A tile is a line of its rows' terms (curve_term), a line for each word, and a spare line.
 *
 * A panel is the other operand: one vector, or GROUP of them, as records. A record is an integer as
 * wide as a word, and then a word from each vector. The first holds how many follow, and the
 * vectors' terms. Each other holds the byte offset of a line in a tile, and the vectors' words for
 * that line. Records of zeros may be left out, unless differences are measured.
 *
 * A panel of flags is one vector: a first record as above, and then only the offsets. That of the
 * spare line, which holds zeros, fills them up to a multiple of FLAGS_AT_ONCE.
 *
 * The dense layout needs no offsets, and is read in order. Its tile is cut lengthwise into strips,
 * each of them whole before the next, and has no spare line. Its panel is GROUP vectors one after
 * another, each a term and then its words. */
typedef struct {
    Measure measure;
    bool dense;
    size_t words; /* in a row */
    size_t tile_bytes;
    size_t panel_vectors;
    size_t panel_bytes; /* from one panel to the next */
    Curve curve;
    DigitFactors factors;
} TileShape;

/* Writes a line of measures for each vector in the first `count` panels. */
typedef void TileMeasurer(const TileShape *shape, const void *tile, const void *panels,
                          size_t count, void *measures);

/* Buffers are aligned to 64 bytes and hold whole lines, unless noted: callers see to ragged edges.
 */
typedef struct {
    size_t word_bytes;
    size_t value_bytes;       /* of a stored kernel value */
    size_t strip_bytes;       /* the width of a dense tile's strip */
    size_t integers_per_word; /* with 4, a tile's bytes are signed: each is its feature less 128 */
    size_t lead_words;        /* that come before each BLOCK_FEATURES of a dense row */
    double far_load_cost;     /* as NEAR_LOAD_COST in plan.c, for a line in the second cache */

    TileMeasurer *measure;
    /* Writes the kernel values of line v at out[v] + offset, which need not be aligned. If
     * `seeded`, what lay there is first added to the measures. */
    void (*store)(const Curve *curve, const void *measures, size_t lines, char *const *out,
                  size_t offset, bool seeded);
    /* f[r] += the sum over lines v of coef[v] * the kernel value of measures[v][r]. */
    void (*add_measures)(const Curve *curve, const void *measures, const double *coef, size_t lines,
                         double *f);
    /* The same sum, to the bit, of stored kernel values: up to SPAN_LINES at rows[v] + offset. */
    void (*add_stored)(char *const *rows, size_t offset, const double *coef, size_t count,
                       size_t lines, double *f);
    /* sums[v] += the sum over rows r of weights[r] * the kernel value of measures[v][r]. NULL for
     * rounded rows. */
    void (*weigh_lines)(const Curve *curve, const void *measures, const void *weights, size_t lines,
                        LaneSums *sums);
    /* As measure and then add_measures, for any number of panels of flags, with values from the
     * shape's factors. NULL where that would be no quicker. */
    void (*add_looked_up)(const TileShape *shape, const void *tile, const void *panels,
                          const double *coef, size_t count, double *f);
    /* Turns stored values into words, in place. NULL if they are words already. */
    void (*widen)(void *values, size_t count);

    /* For the dense layout. Neither needs alignment. */

    /* Writes values less the centre as words, and returns those words' squared norm. */
    double (*encode)(const double *values, const double *centre, size_t count, double per_step,
                     void *words);
    /* The squared distance from the centre. Raises `largest` to the largest in one feature. */
    double (*distance)(const double *values, const double *centre, size_t count, double *largest);
} CpuKernels;

extern const CpuKernels cpu_kernels_portable_f32, cpu_kernels_portable_f64;
extern const CpuKernels cpu_kernels_avx2_f32, cpu_kernels_avx2_f64;
extern const CpuKernels cpu_kernels_avx2_int16, cpu_kernels_avx2_int8;
extern const CpuKernels cpu_kernels_avx512_f32, cpu_kernels_avx512_f64;
extern const CpuKernels cpu_kernels_avx512_int16, cpu_kernels_avx512_int8;

/* What Winograd's products change in the dense layout. */
typedef struct {
    TileMeasurer *measure;
    /* Takes `count` words that have just been encoded, and returns the cross that the row's term
     * must take out. Blocks of bytes get it in their own lead words instead. */
    double (*cross)(void *words, size_t count);
} WinogradKernels;

/* For AVX-512. A precision that has none has zeros. */
extern const WinogradKernels WINOGRAD_KERNELS[ACCEL_PRECISIONS];

/* Where a line of flags has its row r. Shifts of 32-bit lanes then put the rows' counts in order.
 */
static inline size_t flag_byte(size_t r)
{
    const size_t lanes = FLAG_LINE_BYTES / sizeof(uint32_t);
    return r % lanes * sizeof(uint32_t) + r / lanes;
}

static inline void store_word(void *words, size_t index, size_t word_bytes, double value)
{
    if (word_bytes == sizeof(float))
        ((float *)words)[index] = (float)value;
    else
        ((double *)words)[index] = value;
}

static inline double load_word(const void *words, size_t index, size_t word_bytes)
{
    return word_bytes == sizeof(float) ? ((const float *)words)[index]
                                       : ((const double *)words)[index];
}
