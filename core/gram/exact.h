/* Weighted sums of kernel values, in float64 on the host. The audit and prediction stand on these,
 * so they share no layout or shortcut with any device. */
#pragma once

#include "accel/simd/curve.h"
#include "core/gram/columns.h"

enum {
    EXACT_ROWS = 32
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
    _Alignas(64) double norm[EXACT_ROWS];
    double unmatched[EXACT_ROWS]; /* the part of the norm in columns that no vector has */
    double largest_norm;
    size_t count;
    Curve curve;

    const ColumnMap *map; /* from the rows' columns to the vectors' */
    size_t columns;
    uint32_t *line_of;   /* by column; line 0 is zeros */
    uint32_t *column_of; /* by line */
    double (*lines)[EXACT_ROWS];
    double *spread; /* by line: one vector's values, while differences are taken */
    size_t line_count, line_capacity;
} ExactPanel;

/* `columns` is the vectors' width. Not for a precomputed kernel. */
ExactPanel exact_panel(const AccelKernel *kernel, const ColumnMap *map, size_t columns);
void exact_panel_clear(ExactPanel *panel);

/* Replaces the panel's rows with rows of z. Fails only for lack of memory. */
MUST_CHECK bool exact_fill(ExactPanel *panel, const AccelMatrix *z, const uint32_t *rows,
                           size_t count);

/* sums[o][lane] += the sum, for v from `first` up to `end`, of coef[v][o] K(vector v, lane). */
typedef void ExactSum(const ExactPanel *panel, const Expansion *expansion, size_t first, size_t end,
                      double (*sums)[EXACT_ROWS]);

ExactSum exact_sum;
ExactSum exact_sum_portable_f64, exact_sum_avx2_f64, exact_sum_avx512_f64;
