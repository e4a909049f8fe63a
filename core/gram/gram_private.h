/* Shared by gram.c and audit.c. */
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
