/* The only code here that knows the instruction set, and the layouts that it reads.
 *
 * Everything is made of words. A word is one feature as a float or double, or several features as
 * small integers in 32 bits. A line is one word from each of 64 rows (32 in float64). */
#pragma once

#include "accel/simd/curve.h"

enum {
    LINE_BYTES = 256,
    GROUP = 4,  /* vectors that share each load of a line, where their words mostly coincide */
    CHUNK = 32, /* vectors in one call */
};

/* How the words of two rows combine into their measure (see curve.h). */
typedef enum {
    MEASURE_PRODUCT,
    MEASURE_INTEGER,    /* float32 only */
    MEASURE_DIFFERENCE, /* RBF only: twice the work, but nothing cancels */
} Measure;

/* A tile is a line of its rows' terms (curve_term), and then a line for each word.
 *
 * A sheaf is one vector, or GROUP of them, as records. A record is an integer as wide as a word,
 * and then a word from each vector. The first holds how many follow, and the vectors' terms. Each
 * other holds the byte offset of a line in a tile, and the vectors' words for that line. Records
 * of zeros may be left out, unless differences are measured. */
typedef struct {
    Measure measure;
    size_t sheaf_vectors;
    size_t sheaf_bytes; /* from one sheaf to the next */
    Curve curve;
} TileShape;

/* A panel is many vectors, a lane each, indexed by column. A common column is a run of words, one
 * for each lane. A rare one is a list of postings. */
typedef struct {
    uint32_t first; /* of its words in `common`, or of its postings */
    uint32_t count; /* postings, or COMMON_COLUMN */
} PanelColumn;

#define COMMON_COLUMN UINT32_MAX

typedef struct {
    size_t lanes; /* a whole number of lines */
    const PanelColumn *columns;
    const void *terms;
    const void *common;
    const uint16_t *posting_lane;
    const void *posting_word;
    Curve curve;
} Panel;

/* All buffers are aligned to 64 bytes and hold whole lines: callers handle ragged edges. */
typedef struct {
    size_t word_bytes;
    size_t integers_per_word; /* with 4, a tile's bytes are signed: each is its feature less 128 */

    /* Writes a line of measures for each vector in the first `count` sheaves. */
    void (*measure_tile)(const TileShape *shape, const void *tile, const void *sheaves,
                         size_t count, void *measures);
    /* Writes the measures between one row of x and each lane. */
    void (*measure_panel)(const Panel *panel, const AccelMatrix *x, size_t row, void *measures);

    /* Turns measures into kernel values, in place. */
    void (*evaluate)(const Curve *curve, void *measures, size_t lines);
    /* f[r] += the sum over lines v of coef[v] * the kernel value of measures[v][r]. */
    void (*add_lines)(const Curve *curve, const void *measures, const double *coef, size_t lines,
                      double *f);
    /* The sum over lanes of a word of `coef` times the kernel value of that lane's measure. */
    double (*sum_lanes)(const Curve *curve, const void *measures, const void *coef, size_t lines);
} CpuKernels;

extern const CpuKernels cpu_kernels_portable_f32, cpu_kernels_portable_f64;
extern const CpuKernels cpu_kernels_avx2_f32, cpu_kernels_avx2_f64;
extern const CpuKernels cpu_kernels_avx512_f32, cpu_kernels_avx512_f64;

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
