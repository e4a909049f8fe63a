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

static bool join_sparse(Joined *joined, const AccelMatrix *vectors, const AccelMatrix *z)
{
    uint64_t entries = matrix_length(vectors) + matrix_length(z);
    joined->start = NEW_ARRAY(uint64_t, vectors->rows + z->rows);
    joined->column = BIG_ARRAY(uint32_t, entries);
    joined->value = BIG_ARRAY(double, entries);
    if (!joined->start || !joined->column || !joined->value)
        return false;
    joined->x = (AccelMatrix){0, 0, joined->start, joined->column, .value = joined->value};
    append_rows(joined, vectors);
    append_rows(joined, z);
    return true;
}

static bool join_dense(Joined *joined, const AccelMatrix *vectors, const AccelMatrix *z,
                       unsigned threads)
{
    size_t rows = vectors->rows + z->rows, first = z->first_column, width = dense_width(z);
    bool floats = vectors->value32 && z->value32;
    if (floats)
        joined->value32 = BIG_ARRAY(float, rows *width);
    else
        joined->value = BIG_ARRAY(double, rows *width);
    if (!joined->value32 && !joined->value)
        return false;
    joined->x = (AccelMatrix){rows, z->columns, .value = joined->value, .value32 = joined->value32,
                              .first_column = first};
#pragma omp parallel for num_threads(threads)
    for (size_t r = 0; r < rows; r++) {
        const AccelMatrix *source = r < vectors->rows ? vectors : z;
        size_t row = r < vectors->rows ? r : r - vectors->rows;
        if (floats)
            row_to_floats(source, row, first, width, joined->value32 + r * width);
        else
            row_to_doubles(source, row, first, width, joined->value + r * width);
    }
    return true;
}

bool joined_init(Joined *joined, const AccelMatrix *vectors, const AccelMatrix *z, unsigned threads)
{
    size_t rows = vectors->rows + z->rows;
    *joined = (Joined){.numbers = NEW_ARRAY(uint32_t, rows)};
    if (!joined->numbers)
        return false;
    for (size_t r = 0; r < rows; r++)
        joined->numbers[r] = r;
    bool dense = matrix_is_dense(vectors) && matrix_is_dense(z) &&
                 vectors->first_column == z->first_column && vectors->columns == z->columns;
    return dense ? join_dense(joined, vectors, z, threads) : join_sparse(joined, vectors, z);
}

void joined_clear(Joined *joined)
{
    free(joined->start);
    free(joined->column);
    free(joined->value);
    free(joined->value32);
    free(joined->numbers);
}
