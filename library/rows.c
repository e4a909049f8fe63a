#include "library/rows.h"

#include "core/base/memory.h"
#include "core/data/row.h"
#include "library/call.h"

static int64_t index_at(const SvmpoolMatrix *matrix, const void *indices, size_t at)
{
    return matrix->index_type == SVMPOOL_INT64 ? ((const int64_t *)indices)[at]
                                               : ((const int32_t *)indices)[at];
}

static bool check_shape(const SvmpoolMatrix *matrix, Fault *fault)
{
    if (matrix->value_type > SVMPOOL_FLOAT32 || matrix->index_type > SVMPOOL_INT64)
        return fault_set(fault, ERR_USAGE, "the matrix has an unknown value_type or index_type");
    if (matrix->rows > UINT32_MAX)
        return fault_set(fault, ERR_TOO_MANY_ROWS, "%zu rows are past the limit of %u",
                         matrix->rows, UINT32_MAX);
    return matrix->columns <= ROW_MAX_INDEX ||
           fault_set(fault, ERR_TOO_MANY_COLUMNS, "%zu columns are past the limit of %d",
                     matrix->columns, ROW_MAX_INDEX);
}

/* They come to count from the first row's. */
static bool copy_starts(Rows *rows, const SvmpoolMatrix *matrix, Fault *fault)
{
    rows->x.start = rows->start = TRY_ARRAY(uint64_t, matrix->rows + 1, fault);
    int64_t first = index_at(matrix, matrix->row_start, 0), least = 0;
    for (size_t row = 0; rows->start && row <= matrix->rows; row++) {
        int64_t start = index_at(matrix, matrix->row_start, row);
        if (start < least)
            return fault_set(fault, ERR_BAD_INDEX, "row_start[%zu] is negative or descends", row);
        rows->start[row] = start - first;
        least = start;
    }
    return rows->start;
}

static bool copy_columns(Rows *rows, const SvmpoolMatrix *matrix, size_t first, unsigned base,
                         Fault *fault)
{
    size_t entries = matrix_length(&rows->x);
    if (entries && !check_given(matrix->column, "the matrix's column", fault))
        return false;
    rows->x.column = rows->column = TRY_ARRAY(uint32_t, entries, fault);
    for (size_t row = 0; rows->column && row < matrix->rows; row++) {
        int64_t least = 0;
        for (size_t at = rows->start[row]; at < rows->start[row + 1]; at++) {
            int64_t column = index_at(matrix, matrix->column, first + at);
            if (column < least || (size_t)column >= matrix->columns)
                return fault_set(fault, ERR_BAD_INDEX,
                                 "row %zu names column %lld, and its columns must ascend from 0 "
                                 "and stay below %zu",
                                 row + 1, (long long)column, matrix->columns);
            rows->column[at] = base + column;
            least = column + 1;
        }
    }
    return rows->column;
}

bool rows_borrow(Rows *rows, const SvmpoolMatrix *matrix, unsigned base, Fault *fault)
{
    static const double NO_VALUES[1];
    if (!check_given(matrix, "the matrix", fault) || !check_shape(matrix, fault))
        return false;
    bool sparse = matrix->row_start;
    rows->x = (AccelMatrix){.rows = matrix->rows,
                            .columns = base + matrix->columns,
                            .value = NO_VALUES,
                            .first_column = sparse ? 0 : base};
    size_t first = sparse ? index_at(matrix, matrix->row_start, 0) : 0;
    if (sparse &&
        !(copy_starts(rows, matrix, fault) && copy_columns(rows, matrix, first, base, fault)))
        return false;
    if (!matrix_length(&rows->x))
        return true;
    if (!check_given(matrix->values, "the matrix's values", fault))
        return false;
    bool single = matrix->value_type == SVMPOOL_FLOAT32;
    rows->x.value = single ? NULL : (const double *)matrix->values + first;
    rows->x.value32 = single ? (const float *)matrix->values + first : NULL;
    return true;
}

void rows_clear(Rows *rows)
{
    free(rows->start);
    free(rows->column);
}
