/* Rows that are built here rather than read from a dataset. */
#pragma once

#include <glib.h>

#include "accel/matrix.h"
#include "core/base/fault.h"

/* Starts as {0}. It keeps its memory from one use to the next. */
typedef struct {
    size_t rows;
    size_t columns;
    size_t entries;
    uint64_t *start;
    uint32_t *column;
    double *value;
    size_t row_capacity;
    size_t entry_capacity;

    bool idle;        /* the arrays above are not in use: `view` has the rows */
    AccelMatrix view; /* over `cells`, or borrowed */
    void *cells;
    size_t cell_bytes;
} Matrix;

/* Makes room for so many sparse rows and entries in all, keeping what it holds. */
MUST_CHECK bool matrix_reserve(Matrix *matrix, size_t rows, size_t entries, Fault *fault);
/* The same, after dropping what it holds. */
MUST_CHECK bool matrix_restart(Matrix *matrix, size_t columns, size_t rows, size_t entries,
                               Fault *fault);
/* Replaces its rows with dense ones, and returns their values for the caller to fill in. */
double *matrix_restart_dense(Matrix *matrix, size_t first_column, size_t columns, size_t rows,
                             Fault *fault);
/* Replaces its rows with all of x's, without a copy: x's arrays must outlive that. */
void matrix_borrow(Matrix *matrix, const AccelMatrix *x);
/* Replaces its rows with these rows of x, which stay dense if they are. */
MUST_CHECK bool matrix_gather(Matrix *matrix, const AccelMatrix *x, const uint32_t *rows,
                              size_t count, Fault *fault);

/* These three build a sparse row, in room that has been reserved. */

static inline void matrix_append(Matrix *matrix, uint32_t column, double value)
{
    matrix->column[matrix->entries] = column;
    matrix->value[matrix->entries++] = value;
}

void matrix_append_entries(Matrix *matrix, const AccelMatrix *x, size_t row);

static inline void matrix_end_row(Matrix *matrix)
{
    matrix->start[++matrix->rows] = matrix->entries;
}

AccelMatrix matrix_view(const Matrix *matrix);
void matrix_clear(Matrix *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matrix, matrix_clear)

/* Whether such rows are better dense: they then take no more room than sparse ones. */
static inline bool is_mostly_filled(size_t nonzeros, size_t rows, size_t width)
{
    return nonzeros && 3 * (double)nonzeros >= 2 * (double)rows * (double)width;
}

bool matrix_is_finite(const AccelMatrix *x);
/* Whether floats hold all of its values. They hold NaN. */
bool matrix_fits_floats(const AccelMatrix *x);

size_t matrix_entries_in(const AccelMatrix *x, const uint32_t *rows, size_t count);

/* The columns in which x has a value other than zero, ascending, for g_free(). */
uint32_t *matrix_used_columns(const AccelMatrix *x, size_t *count, Fault *fault);
/* Where `column` stands among ascending `columns`, or `count` if it is not there. */
size_t columns_find(const uint32_t *columns, size_t count, uint32_t column);
