#include "core/base/matrix.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "accel/host.h"
#include "core/base/compare.h"
#include "core/base/memory.h"

bool matrix_reserve(Matrix *matrix, size_t rows, size_t entries, Fault *fault)
{
    if (rows >= matrix->row_capacity) {
        size_t capacity = MAX(rows + 1, 2 * matrix->row_capacity);
        if (!TRY_RESIZE(matrix->start, capacity, fault))
            return false;
        matrix->start[0] = 0;
        matrix->row_capacity = capacity;
    }
    if (entries >= matrix->entry_capacity) {
        size_t capacity = MAX(entries + 1, 2 * matrix->entry_capacity);
        if (!TRY_RESIZE(matrix->column, capacity, fault) ||
            !TRY_RESIZE(matrix->value, capacity, fault))
            return false;
        matrix->entry_capacity = capacity;
    }
    return true;
}

bool matrix_restart(Matrix *matrix, size_t columns, size_t rows, size_t entries, Fault *fault)
{
    matrix->rows = 0;
    matrix->columns = columns;
    matrix->entries = 0;
    matrix->idle = false;
    return matrix_reserve(matrix, rows, entries, fault);
}

void matrix_borrow(Matrix *matrix, const AccelMatrix *x)
{
    matrix->idle = true;
    matrix->view = *x;
    matrix->rows = x->rows;
    matrix->columns = x->columns;
}

static void *restart_cells(Matrix *matrix, AccelMatrix shape, bool floats, Fault *fault)
{
    size_t count = matrix_length(&shape) + 1, size = floats ? sizeof(float) : sizeof(double);
    if (count > matrix->cell_bytes / size) {
        free(matrix->cells);
        matrix->cells = host_allocate(count, size);
        matrix->cell_bytes = matrix->cells ? count * size : 0;
    }
    shape.value = floats ? NULL : matrix->cells;
    shape.value32 = floats ? matrix->cells : NULL;
    shape.rows = matrix->cells ? shape.rows : 0;
    matrix_borrow(matrix, &shape);
    if (!matrix->cells)
        fault_no_memory(fault);
    return matrix->cells;
}

double *matrix_restart_dense(Matrix *matrix, size_t first_column, size_t columns, size_t rows,
                             Fault *fault)
{
    AccelMatrix shape = {rows, columns, .first_column = first_column};
    return restart_cells(matrix, shape, false, fault);
}

/* An exponent of all ones carries into the sign's place. */
bool matrix_is_finite(const AccelMatrix *x)
{
    uint64_t first = row_start(x, 0), end = row_start(x, x->rows), carries = 0;
    unsigned finite = true;
    if (x->value32)
        for (uint64_t at = first; at < end; at++)
            finite &= fabsf(x->value32[at]) <= FLT_MAX;
    else
        for (uint64_t at = first; at < end; at++)
            carries |= magnitude_bits(x->value[at]) + magnitude_bits(DBL_MIN);
    return finite && carries <= INT64_MAX;
}

bool matrix_fits_floats(const AccelMatrix *x)
{
    for (uint64_t at = row_start(x, 0), end = row_start(x, x->rows); !x->value32 && at < end; at++)
        if ((float)x->value[at] != x->value[at] && !isnan(x->value[at]))
            return false;
    return true;
}

size_t matrix_entries_in(const AccelMatrix *x, const uint32_t *rows, size_t count)
{
    size_t entries = 0;
    for (size_t i = 0; i < count; i++)
        entries += row_length(x, rows[i]);
    return entries;
}

void matrix_append_entries(Matrix *matrix, const AccelMatrix *x, size_t row)
{
    size_t end = matrix->entries;
    matrix->entries += row_to_sparse(x, row, matrix->column + end, matrix->value + end);
}

static bool gather_dense(Matrix *matrix, const AccelMatrix *x, const uint32_t *rows, size_t count,
                         Fault *fault)
{
    AccelMatrix shape = {count, x->columns, .first_column = x->first_column};
    char *cells = restart_cells(matrix, shape, x->value32, fault);
    size_t row_bytes = dense_width(x) * value_bytes(x);
    for (size_t i = 0; cells && i < count; i++)
        memcpy(cells + i * row_bytes, dense_row(x, rows[i]), row_bytes);
    return cells;
}

bool matrix_gather(Matrix *matrix, const AccelMatrix *x, const uint32_t *rows, size_t count,
                   Fault *fault)
{
    if (matrix_is_dense(x) && matrix_length(x))
        return gather_dense(matrix, x, rows, count, fault);
    if (!matrix_restart(matrix, x->columns, count, matrix_entries_in(x, rows, count), fault))
        return false;
    for (size_t i = 0; i < count; i++) {
        matrix_append_entries(matrix, x, rows[i]);
        matrix_end_row(matrix);
    }
    return true;
}

AccelMatrix matrix_view(const Matrix *matrix)
{
    if (matrix->idle)
        return matrix->view;
    return (AccelMatrix){matrix->rows, matrix->columns, matrix->start, matrix->column,
                         .value = matrix->value};
}

void matrix_clear(Matrix *matrix)
{
    g_free(matrix->start);
    g_free(matrix->column);
    g_free(matrix->value);
    free(matrix->cells);
    *matrix = (Matrix){0};
}

static uint32_t *used_columns_by_sorting(const AccelMatrix *x, size_t *count, Fault *fault)
{
    size_t entries = 0;
    uint32_t *used = TRY_ARRAY(uint32_t, matrix_length(x), fault);
    if (!used)
        return NULL;
    for (size_t row = 0; row < x->rows; row++)
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            used[entries++] = entry.column;
    qsort(used, entries, sizeof *used, compare_uint32s);
    for (size_t e = 0; e < entries; e++)
        if (!*count || used[e] != used[*count - 1])
            used[(*count)++] = used[e];
    return used;
}

uint32_t *matrix_used_columns(const AccelMatrix *x, size_t *count, Fault *fault)
{
    *count = 0;
    if (x->columns > matrix_length(x))
        return used_columns_by_sorting(x, count, fault);

    uint32_t *used = TRY_ZEROS(uint32_t, x->columns, fault);
    if (!used)
        return NULL;
    for (size_t row = 0, unseen = x->columns - x->first_column; row < x->rows && unseen; row++) {
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
            unseen -= !used[entry.column];
            used[entry.column] = true;
        }
    }
    for (size_t column = 0; column < x->columns; column++)
        if (used[column])
            used[(*count)++] = column;
    return used;
}

size_t columns_find(const uint32_t *columns, size_t count, uint32_t column)
{
    if (!count || column < columns[0] || column > columns[count - 1])
        return count;
    /* Each column is at least one above the last, which narrows the search if few are missing. */
    size_t low = count - 1 - MIN(count - 1, columns[count - 1] - column);
    size_t high = MIN(count - 1, column - columns[0]);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (columns[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return columns[low] == column ? low : count;
}
