#include "core/gram/transpose.h"

#include <math.h>

#include "accel/host.h"
#include "accel/matrix.h"
#include "accel/specialised.h"

/* For one column in one share of the rows: first how many there are, then where the next goes. */
typedef struct {
    uint64_t entry;
    uint64_t missing;
} Cursor;

SPECIALISED void take_cell(Transposed *transposed, Cursor *cursor, size_t row, double value,
                           bool store)
{
    if (isnan(value)) {
        if (store)
            transposed->missing_row[cursor->missing] = row;
        cursor->missing++;
    } else if (value != 0) {
        if (store) {
            transposed->row[cursor->entry] = row;
            transposed->value[cursor->entry] = value;
        }
        cursor->entry++;
    }
}

/* A spare cache line keeps each thread's cursors from the next one's. */
static size_t cursor_stride(const Transposed *transposed)
{
    return transposed->columns + 128 / sizeof(Cursor);
}

SPECIALISED void take_share(Transposed *transposed, const AccelMatrix *x, const double *label,
                            Cursor *cursors, size_t share, size_t shares, bool store)
{
    Cursor *own = cursors + share * cursor_stride(transposed);
    for (size_t row = x->rows * share / shares, end = x->rows * (share + 1) / shares; row < end;
         row++) {
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            take_cell(transposed, &own[entry.column], row, entry.value, store);
        if (label)
            take_cell(transposed, &own[x->columns], row, label[row], store);
    }
}

static Cursor place_cursors(Transposed *transposed, Cursor *cursors, size_t shares)
{
    Cursor next = {0};
    for (size_t c = 0; c < transposed->columns; c++) {
        for (size_t share = 0; share < shares; share++) {
            Cursor *cursor = &cursors[share * cursor_stride(transposed) + c], count = *cursor;
            *cursor = next;
            next = (Cursor){next.entry + count.entry, next.missing + count.missing};
        }
        transposed->start[c + 1] = next.entry;
        transposed->missing_start[c + 1] = next.missing;
    }
    return next;
}

bool transposed_init(Transposed *transposed, const AccelMatrix *x, const double *label,
                     unsigned threads, Fault *fault)
{
    size_t columns = x->columns + (label != NULL);
    *transposed = (Transposed){x->rows, columns, .start = NEW_ARRAY(uint64_t, columns + 1),
                               .missing_start = NEW_ARRAY(uint64_t, columns + 1)};
    size_t shares = matrix_length(x) > columns * threads ? threads : 1;
    AUTO_FREE Cursor *cursors = NEW_ARRAY(Cursor, shares * cursor_stride(transposed));
    if (!transposed->start || !transposed->missing_start || !cursors)
        return fault_no_memory(fault);
#pragma omp parallel for num_threads(shares)
    for (size_t share = 0; share < shares; share++)
        take_share(transposed, x, label, cursors, share, shares, false);

    Cursor total = place_cursors(transposed, cursors, shares);
    transposed->row = BIG_ARRAY(uint32_t, total.entry);
    transposed->value = BIG_ARRAY(double, total.entry);

    transposed->missing_row = BIG_ARRAY(uint32_t, total.missing);
    if (!transposed->row || !transposed->value || !transposed->missing_row)
        return fault_no_memory(fault);
#pragma omp parallel for num_threads(shares)
    for (size_t share = 0; share < shares; share++)
        take_share(transposed, x, label, cursors, share, shares, true);
    return true;
}

void transposed_clear(Transposed *transposed)
{
    free(transposed->start);
    free(transposed->row);
    free(transposed->value);
    free(transposed->rank);
    free(transposed->missing_start);
    free(transposed->missing_row);
    *transposed = (Transposed){0};
}
