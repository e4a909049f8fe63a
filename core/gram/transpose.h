/* A matrix by columns, with its label as one more. Memory follows the cells that are not zero. */
#pragma once

#include "core/base/memory.h"

typedef struct {
    size_t rows;
    size_t columns;
    /* Column c's entries are start[c] up to start[c + 1], by ascending row. */
    uint64_t *start;
    uint32_t *row;
    double *value;
    double *rank; /* NULL, or from a profile: each entry's rank, less its column's mean rank */
    /* Its missing cells, likewise. */
    uint64_t *missing_start;
    uint32_t *missing_row;
} Transposed;

/* A NAN in x is a missing cell. `label` may be NULL. Clear it even after a failure. */
MUST_CHECK bool transposed_init(Transposed *transposed, const AccelMatrix *x, const double *label,
                                unsigned threads, Fault *fault);
void transposed_clear(Transposed *transposed);

static inline size_t column_entries(const Transposed *transposed, size_t column)
{
    return transposed->start[column + 1] - transposed->start[column];
}

static inline size_t column_missing(const Transposed *transposed, size_t column)
{
    return transposed->missing_start[column + 1] - transposed->missing_start[column];
}

static inline size_t column_zeros(const Transposed *transposed, size_t column)
{
    return transposed->rows - column_entries(transposed, column) -
           column_missing(transposed, column);
}
