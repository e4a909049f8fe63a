/* Reading single rows: those of an AccelMatrix, and dense ones. */
#pragma once

#include "accel/accel.h"

static inline double mean_entries(const AccelMatrix *x)
{
    return x->rows ? (double)(x->start[x->rows] - x->start[0]) / (double)x->rows : 0;
}

static inline double row_norm(const AccelMatrix *x, size_t row)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (uint64_t e = x->start[row]; e < x->start[row + 1]; e++)
        sum += x->value[e] * x->value[e];
    return sum;
}

/* The row's first entry at or after a column, or else the row's end. */
static inline uint64_t row_seek(const AccelMatrix *x, size_t row, uint64_t column)
{
    uint64_t low = x->start[row], high = x->start[row + 1];
    if (column < high - low && x->column[low + column] == column)
        return low + column;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (x->column[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline double row_value(const AccelMatrix *x, size_t row, uint64_t column)
{
    uint64_t e = row_seek(x, row, column);
    return e < x->start[row + 1] && x->column[e] == column ? x->value[e] : 0;
}

/* It is summed in order, so that different processors agree to the bit. */
static inline double dense_dot(const double *x, const double *y, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static inline double dense_norm(const double *x, size_t count)
{
    return dense_dot(x, x, count);
}
