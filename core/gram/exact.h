/* Weighted sums of kernel values, in float64 on the host. The audit and prediction stand on these,
 * so they share no layout or shortcut with any device. */
#pragma once

#include "accel/simd/curve.h"
#include "core/gram/columns.h"
#include "core/gram/exact_patterns.h"
#include "core/gram/winograd.h"

enum {
    EXACT_ROWS = 32,
    EXACT_BLOCK = 32, /* vectors that meet the rows together */
};

/* Vectors, and `outputs` coefficients for each. */
typedef struct {
    const AccelMatrix *x;
    const double *norm;   /* squared, by row of x */
    const uint32_t *rows; /* the vectors' rows in x, or NULL if vector v is row v */
    const double *coef;
    size_t outputs;
    const double *products; /* NULL, or each vector's dot product with the panel's only row */
} Expansion;

/* Up to EXACT_ROWS rows, a lane each, with a line for every column that any of them uses. It
 * serves one thread. */
typedef struct {
    _Alignas(64) double terms[EXACT_ROWS]; /* what the norms add to the measures */
    double levels[EXACT_ROWS];         /* for RBF: what they and the base add to a decay's levels */
    double winograd_terms[EXACT_ROWS]; /* those terms or levels, less the rows' crosses */
    double unmatched[EXACT_ROWS];      /* the part of the norm in columns that no vector has */
    double largest_norm;
    size_t count;
    Curve curve;

    const ColumnMap *map; /* from the rows' columns to the vectors' */
    size_t columns;
    uint32_t *line_of;   /* by column; line 0 is zeros */
    uint32_t *column_of; /* by line */
    double (*lines)[EXACT_ROWS];
    double (*scaled_lines)[EXACT_ROWS]; /* for RBF: times the curve's scale */
    double *spread; /* by line: one vector's values, while differences are taken */
    size_t line_count, line_capacity;
    bool dense;       /* every column has a line, in order */
    double *unpacked; /* if dense: room for EXACT_BLOCK vectors, zeros included */

    const WinogradTerms *winograd; /* NULL, or those of the vectors which the rows will meet */
    const double *winograd_lines;  /* from the vectors' first column on */

    const PatternTable *table;           /* NULL, or that of the vectors which the rows will meet */
    double (*pattern_lines)[EXACT_ROWS]; /* by pattern: its products with the scaled rows */
} ExactPanel;

/* Whether rows that store so many values are multiplied faster with their zeros than without. */
static inline bool exact_is_dense(size_t values, size_t rows, size_t columns)
{
    return 2 * values > rows * columns;
}

/* `columns` is the vectors' width. Not for a precomputed kernel. */
ExactPanel exact_panel(const AccelKernel *kernel, const ColumnMap *map, size_t columns);
void exact_panel_clear(ExactPanel *panel);

/* Replaces the panel's rows with rows of z. Fails only for lack of memory. */
MUST_CHECK bool exact_fill(ExactPanel *panel, const AccelMatrix *z, const uint32_t *rows,
                           size_t count);

/* Readies an RBF's filled panel for vectors that have these patterns, which must be the same on
 * every call. Without the memory, the sums are only slower. */
void exact_meet_patterns(ExactPanel *panel, const PatternTable *table);

/* Readies an RBF's filled panel for Winograd's products with the vectors that have these terms,
 * unless its rows are sparse or digits would cancel. Call it only if winograd_chosen(). The
 * expansion must then list no rows. */
void exact_meet_winograd(ExactPanel *panel, const WinogradTerms *winograd);

/* sums[o][lane] += the sum, for v from `first` up to `end`, of coef[v][o] K(vector v, lane). */
typedef void ExactSum(const ExactPanel *panel, const Expansion *expansion, size_t first, size_t end,
                      double (*sums)[EXACT_ROWS]);

ExactSum exact_sum;

/* sums[i] = the sum over the expansion's first `vectors` of coef[v] K(vector v, row rows[i]), for
 * any number of rows of the expansion's own matrix. The expansion has one output. The bits do not
 * depend on `threads`. Fails only for lack of memory. */
MUST_CHECK bool exact_sums(const AccelKernel *kernel, const Expansion *expansion, size_t vectors,
                           const uint32_t *rows, size_t count, unsigned threads, double *sums);

/* The rest is for exact_sum()'s variants. */

/* For the panel's rows and a vector of this squared norm. Past the limit, which is an exponent of
 * two, the rounding of the norms would show in the thirteenth digit. Below it, a level stays above
 * -DECAY_END. */
static inline bool exact_would_cancel(const ExactPanel *panel, double norm)
{
    const double limit = 512;
    return panel->curve.type == ACCEL_RBF &&
           panel->curve.scale * (norm + panel->largest_norm) > limit;
}

ExactSum exact_sum_portable_f64, exact_sum_avx2_f64, exact_sum_avx512_f64, winograd_sum;
