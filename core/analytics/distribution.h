/* What one sorted column shows. */
#pragma once

#include "core/analytics/profile.h"
#include "core/gram/transpose.h"

/* One column's entries in ascending order. Its zeros belong after the negative ones. */
typedef struct {
    size_t column;
    size_t entries;
    size_t negatives;
    size_t zeros;
    const double *value;
    const uint32_t *place; /* among the column's entries */
} SortedColumn;

SortedColumn sorted_column(const Transposed *transposed, size_t column, const double *value,
                           const uint32_t *place);

/* Fills in the counts, quantiles, bins and ranks, given the moments of the entries alone. */
void describe_column(Transposed *transposed, const SortedColumn *sorted, AccelMoments entries,
                     ColumnProfile *profile);

typedef struct {
    size_t count;
    const uint32_t *of_row;
    const uint32_t *sizes;
} RowClasses;

/* `tally` is a zero for each class, and is left so. */
double class_separation(const Transposed *transposed, const SortedColumn *sorted, bool is_category,
                        const RowClasses *classes, uint32_t *tally);
