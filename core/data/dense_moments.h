/* The two passes of moments.h over all the columns of dense rows at once, which fills the vector
 * unit. The rows must be finite. After moments_add_zeros(), the results are the same to the bit. */
#pragma once

#include "accel/accel.h"
#include "core/data/moments.h"

/* Rows of weight 0 are passed over. */
typedef struct {
    AccelMatrix x;
    const uint32_t *rows; /* NULL for the first `count` */
    size_t count;
    const double *weight; /* by row of x, or NULL for ones */
    double total_weight;
    size_t skipped_first, skipped_last; /* so many columns at either end are left alone */
} WeightedRows;

/* `moments` is by column of x. */
typedef void DensePass(Moments *moments, const WeightedRows *rows);

DensePass dense_moments_add, dense_moments_add_spread;
