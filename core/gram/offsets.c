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
    for (size_t r = 0; r < x->rows; r++) {
        bool any_without_zeros = false;
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);) {
            ColumnExtent *range = &ranges[entry.column];
            range->low = range->count && range->low < entry.value ? range->low : entry.value;
            range->high = range->count && range->high > entry.value ? range->high : entry.value;
            any_without_zeros |= ++range->count > r;
        }
        if (!any_without_zeros)
            return true;
    }

    bool needed = false;
    for (size_t c = 0; c < x->columns; c++) {
        ranges[c].shift = shift_for(&ranges[c], x->rows);
        needed |= ranges[c].shift != 0;
    }
    if (!needed)
        return true;

    double *shifted = *owned = NEW_ARRAY(double, row_start(x, x->rows));
    if (!shifted)
        return fault_no_memory(fault);
    for (size_t r = 0; r < x->rows; r++)
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);)
            shifted[entry_place(&entry)] = entry.value - ranges[entry.column].shift;
    x->value = shifted;
    x->value32 = NULL;
    return true;
}
