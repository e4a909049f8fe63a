#include "core/decide/joined.h"

#include <math.h>
#include <string.h>

#include "accel/host.h"
#include "accel/matrix.h"
#include "accel/sizes.h"
#include "core/base/memory.h"

enum {
    /* With more, as in text, a batch's rows lack most of the vectors' columns. */
    MANY_COLUMNS = 1 << 15
};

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

/* By column: its number from 1 among those in which z has a value, or else 0. For free(). */
static uint32_t *number_columns(const AccelMatrix *z, size_t columns, size_t *count)
{
    uint32_t *number = NEW_ARRAY(uint32_t, columns);
    if (!number)
        return NULL;
    for (size_t r = 0; r < z->rows; r++)
        for (RowEntry entry = row_entries(z, r); next_entry(&entry);)
            number[entry.column] = 1;
    for (size_t c = 0; c < columns; c++) {
        *count += number[c];
        number[c] *= *count;
    }
    return number;
}

/* Entries in columns without a number add only to the norm, so one in a last column stands for all.
 */
static void append_narrowed(Joined *joined, const AccelMatrix *x, const uint32_t *number)
{
    uint64_t at = joined->start[joined->x.rows];
    for (size_t r = 0; r < x->rows; r++) {
        double squares[2] = {0}; /* dropped, and kept: a branch would often miss */
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);) {
            uint32_t column = joined->column[at] = number[entry.column];
            joined->value[at] = entry.value;
            squares[column != 0] += entry.value * entry.value;
            at += column != 0;
        }
        if (squares[0] > 0) {
            joined->column[at] = joined->x.columns - 1;
            joined->value[at++] = sqrt(squares[0]);
        }
        joined->start[++joined->x.rows] = at;
    }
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
    size_t columns = larger(vectors->columns, z->columns), count = 0;
    AUTO_FREE uint32_t *number =
        columns > MANY_COLUMNS && columns < entries ? number_columns(z, columns, &count) : NULL;
    if (number) {
        joined->x.columns = count + 2;
        append_narrowed(joined, vectors, number);
        append_narrowed(joined, z, number);
    } else {
        append_rows(joined, vectors);
        append_rows(joined, z);
    }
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
