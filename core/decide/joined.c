#include "core/decide/joined.h"

#include <string.h>

#include "accel/host.h"
#include "accel/matrix.h"
#include "accel/sizes.h"
#include "core/base/memory.h"

static uint64_t append_row(Joined *joined, uint64_t at, const AccelMatrix *x, size_t row)
{
    uint64_t first = row_start(x, row), length = row_length(x, row);
    if (length && !matrix_is_dense(x) && !x->value32) {
        memcpy(joined->column + at, x->column + first, length * sizeof *x->column);
        memcpy(joined->value + at, x->value + first, length * sizeof *x->value);
        return at + length;
    }
    for (RowEntry entry = row_entries(x, row); next_entry(&entry); at++) {
        joined->column[at] = entry.column;
        joined->value[at] = entry.value;
    }
    return at;
}

static void append_rows(Joined *joined, const AccelMatrix *x)
{
    for (size_t r = 0; r < x->rows; r++, joined->x.rows++)
        joined->start[joined->x.rows + 1] = append_row(joined, joined->start[joined->x.rows], x, r);
    joined->x.columns = larger(joined->x.columns, x->columns);
}

bool joined_init(Joined *joined, const AccelMatrix *vectors, const AccelMatrix *z)
{
    size_t rows = vectors->rows + z->rows;
    uint64_t entries = matrix_length(vectors) + matrix_length(z);
    *joined =
        (Joined){NEW_ARRAY(uint64_t, rows), host_allocate(entries + 1, sizeof(uint32_t)),
                 host_allocate(entries + 1, sizeof(double)), .numbers = NEW_ARRAY(uint32_t, rows)};
    if (!joined->start || !joined->column || !joined->value || !joined->numbers)
        return false;
    joined->x = (AccelMatrix){0, 0, joined->start, joined->column, .value = joined->value};
    append_rows(joined, vectors);
    append_rows(joined, z);
    for (size_t r = 0; r < rows; r++)
        joined->numbers[r] = r;
    return true;
}

void joined_clear(Joined *joined)
{
    free(joined->start);
    free(joined->column);
    free(joined->value);
    free(joined->numbers);
}
