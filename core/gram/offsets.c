#include "core/gram/gram_private.h"

#include <math.h>

#include "core/base/memory.h"

typedef struct {
    size_t count;
    double low, high;
    double shift;
} ColumnExtent;

/* Only a column without zeros keeps its sparsity when shifted. Shifting by one of its own values,
 * within a factor of two of all the others, is exact. */
static double shift_for(const ColumnExtent *range, size_t rows)
{
    double nearest = fabs(range->low) < fabs(range->high) ? range->low : range->high;
    return range->count == rows && range->high - range->low <= fabs(nearest) ? nearest : 0;
}

bool offsets_remove(AccelMatrix *x, double **owned, Fault *fault)
{
    AUTO_FREE ColumnExtent *ranges = NEW_ARRAY(ColumnExtent, x->columns);
    if (!ranges)
        return fault_no_memory(fault);
    uint64_t first = x->start[0], end = x->start[x->rows];
    for (uint64_t e = first; e < end; e++) {
        ColumnExtent *range = &ranges[x->column[e]];
        double value = x->value[e];
        range->low = range->count && range->low < value ? range->low : value;
        range->high = range->count && range->high > value ? range->high : value;
        range->count++;
    }

    bool needed = false;
    for (size_t c = 0; c < x->columns; c++) {
        ranges[c].shift = shift_for(&ranges[c], x->rows);
        needed |= ranges[c].shift != 0;
    }
    if (!needed)
        return true;

    double *shifted = *owned = NEW_ARRAY(double, end);
    if (!shifted)
        return fault_no_memory(fault);
    for (uint64_t e = first; e < end; e++)
        shifted[e] = x->value[e] - ranges[x->column[e]].shift;
    x->value = shifted;
    return true;
}
