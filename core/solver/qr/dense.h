/* A tall matrix of doubles, stored by columns. */
#pragma once

#include <glib.h>

#include "accel/matrix.h"
#include "core/base/fault.h"

typedef struct {
    double *values;
    size_t rows;
    size_t columns;
    size_t stride; /* from one column to the next */
} Dense;

/* Zeros. */
MUST_CHECK bool dense_init(Dense *dense, size_t rows, size_t columns, Fault *fault);
void dense_clear(Dense *dense);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dense, dense_clear)

static inline double *dense_at(const Dense *dense, size_t row, size_t column)
{
    return dense->values + column * dense->stride + row;
}

/* Some of its rows, in place: not for dense_clear(). */
static inline Dense dense_rows(const Dense *dense, size_t first, size_t count)
{
    return (Dense){dense->values + first, count, dense->columns, dense->stride};
}

static inline Dense dense_square(double *values, size_t size)
{
    return (Dense){values, size, size, size};
}

void dense_copy(const Dense *to, const Dense *from);
/* y = scale A x */
void dense_times(const Dense *a, double scale, const double *x, double *y);
/* y = A'x */
void dense_transposed_times(const Dense *a, const double *x, double *y);
