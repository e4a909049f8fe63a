/* Shared by the files that make and audit a Gram. */
#pragma once

#include <pthread.h>

#include "core/gram/columns.h"
#include "core/gram/gram_device.h"

struct Gram {
    Accel *accel;
    AccelMatrix x;
    AccelKernel kernel;
    Precision precision;

    ColumnMap columns;
    double *shifted_values;
    double *norm;
    uint32_t *twin;

    double largest_norm;
    double largest_value; /* a bound on |K| */
    double sensitivity;   /* how many times a rounding error can grow on its way into K */

    pthread_mutex_t loading; /* guards `loaded` */
    AccelData *loaded[2];    /* by AccelPrecision */
};

/* Whether the numbers are so moderate that gram_rounding() holds for float32. */
bool gram_suits_float32(const Gram *gram);

/* Moves columns that lie far from 0 towards it, for a kernel that a shift does not change. If any
 * moves, x->value points into `*owned`, which is for free(). */
MUST_CHECK bool offsets_remove(AccelMatrix *x, double **owned, Fault *fault);

/* For each row, the first that is identical to it, for free(). Duplicates can train as one row. */
MUST_CHECK uint32_t *twins_find(const AccelMatrix *x, unsigned threads, Fault *fault);
