/* Reading the rows of an AccelMatrix, however it is stored. A row gives the same bits here whether
 * it is dense or sparse, and whether its values are kept as floats or as doubles. */
#pragma once

#include <math.h>
#include <string.h>

#include "accel/accel.h"
#include "accel/sizes.h"
#include "accel/specialised.h"

/* Of a sparse matrix of doubles. */
#define MATRIX_ENTRY_BYTES (sizeof(uint32_t) + sizeof(double))

static inline bool matrix_is_dense(const AccelMatrix *x)
{
    return !x->start;
}

/* How many values a dense row holds. */
static inline size_t dense_width(const AccelMatrix *x)
{
    return x->columns - x->first_column;
}

static inline size_t value_bytes(const AccelMatrix *x)
{
    return x->value32 ? sizeof(float) : sizeof(double);
}

/* A dense row's floats or doubles. */
static inline const void *dense_row(const AccelMatrix *x, size_t row)
{
    const void *values = x->value32 ? (const void *)x->value32 : x->value;
    return (const char *)values + row * dense_width(x) * value_bytes(x);
}

/* How many values are stored before this row, a dense row's zeros included. `row` may be x->rows.
 */
static inline uint64_t row_start(const AccelMatrix *x, size_t row)
{
    return matrix_is_dense(x) ? row * dense_width(x) : x->start[row];
}

/* These two count what is stored, zeros included: the room or the time that reading takes. */

static inline size_t row_length(const AccelMatrix *x, size_t row)
{
    return row_start(x, row + 1) - row_start(x, row);
}

static inline size_t matrix_length(const AccelMatrix *x)
{
    return row_start(x, x->rows) - row_start(x, 0);
}

/* The first column for which the row stores a value, or else x->columns. */
static inline size_t row_first_column(const AccelMatrix *x, size_t row)
{
    if (matrix_is_dense(x))
        return x->first_column;
    return row_length(x, row) ? x->column[row_start(x, row)] : x->columns;
}

static inline AccelMatrix matrix_slice(const AccelMatrix *x, size_t first, size_t count)
{
    AccelMatrix slice = *x;
    slice.rows = count;
    if (!matrix_is_dense(x))
        slice.start += first;
    else if (x->value32)
        slice.value32 += row_start(x, first);
    else if (x->value)
        slice.value += row_start(x, first);
    return slice;
}

/* A walk over the values of a row that are not zero, by ascending column:
 *
 *     for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
 *         w[entry.column] += entry.value;
 */
typedef struct {
    uint32_t column;
    double value;

    AccelMatrix x;
    uint64_t next, end; /* among x's values */
    uint64_t origin;    /* where a dense row's column 0 would stand among them */
} RowEntry;

SPECIALISED RowEntry row_entries(const AccelMatrix *x, size_t row)
{
    uint64_t first = row_start(x, row);
    return (RowEntry){
        .x = *x, .next = first, .end = row_start(x, row + 1), .origin = first - x->first_column};
}

static inline double stored_value(const AccelMatrix *x, uint64_t at)
{
    return x->value32 ? x->value32[at] : x->value[at];
}

SPECIALISED bool next_entry(RowEntry *entry)
{
    while (entry->next < entry->end) {
        uint64_t at = entry->next++;
        entry->value = stored_value(&entry->x, at);
        if (__builtin_expect(entry->value != 0, true)) {
            entry->column = matrix_is_dense(&entry->x) ? at - entry->origin : entry->x.column[at];
            return true;
        }
    }
    return false;
}

/* Where the row's first value at or after a column is stored, or else the row's end. */
static inline uint64_t row_seek(const AccelMatrix *x, size_t row, uint64_t column)
{
    uint64_t low = row_start(x, row), high = row_start(x, row + 1);
    if (matrix_is_dense(x))
        return low + clamp(column, x->first_column, x->columns) - x->first_column;
    if (column < high - low && x->column[low + column] == column)
        return low + column;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (x->column[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The walk over `count` columns only, from column `first`. */
static inline RowEntry row_entries_in(const AccelMatrix *x, size_t row, uint64_t first,
                                      uint64_t count)
{
    RowEntry entry = row_entries(x, row);
    if (first > 0)
        entry.next = row_seek(x, row, first);
    if (first + count < x->columns)
        entry.end = row_seek(x, row, first + count);
    return entry;
}

/* Where the walk's value is stored. */
static inline uint64_t entry_place(const RowEntry *entry)
{
    return entry->next - 1;
}

static inline double row_value(const AccelMatrix *x, size_t row, uint64_t column)
{
    RowEntry entry = row_entries(x, row);
    entry.next = row_seek(x, row, column);
    entry.end = smaller(entry.end, entry.next + 1);
    return next_entry(&entry) && entry.column == column ? entry.value : 0;
}

/* The bits of a double but its sign. Tests on these fill even the plainest vector unit. */
static inline uint64_t magnitude_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & INT64_MAX;
}

/* How many values are not zero. It reads them all. */
static inline size_t matrix_nonzeros(const AccelMatrix *x)
{
    uint64_t first = row_start(x, 0), end = row_start(x, x->rows), count = 0;
    if (x->value32)
        for (uint64_t at = first; at < end; at++)
            count += (uint32_t)(x->value32[at] != 0);
    else
        for (uint64_t at = first; at < end; at++)
            count += (magnitude_bits(x->value[at]) + INT64_MAX) >> 63;
    return count;
}

static inline size_t row_nonzeros(const AccelMatrix *x, size_t row)
{
    AccelMatrix alone = matrix_slice(x, row, 1);
    return matrix_nonzeros(&alone);
}

/* These two write `count` columns from column `first`, zeros included. Any columns may be asked
 * for, so `first` = 1 skips LIBSVM's column 0 and a larger `count` pads with zeros. */

static inline void row_to_doubles(const AccelMatrix *x, size_t row, uint64_t first, size_t count,
                                  double *out)
{
    RowEntry entry = row_entries_in(x, row, first, count);
    if (entry.end - entry.next < count)
        memset(out, 0, count * sizeof *out);
    if (matrix_is_dense(x))
        for (uint64_t at = entry.next; at < entry.end; at++)
            out[at - entry.origin - first] = stored_value(&entry.x, at);
    else
        for (uint64_t at = entry.next; at < entry.end; at++)
            out[x->column[at] - first] = stored_value(&entry.x, at);
}

static inline void row_to_floats(const AccelMatrix *x, size_t row, uint64_t first, size_t count,
                                 float *out)
{
    RowEntry entry = row_entries_in(x, row, first, count);
    if (entry.end - entry.next < count)
        memset(out, 0, count * sizeof *out);
    if (matrix_is_dense(x))
        for (uint64_t at = entry.next; at < entry.end; at++)
            out[at - entry.origin - first] = (float)stored_value(&entry.x, at);
    else
        for (uint64_t at = entry.next; at < entry.end; at++)
            out[x->column[at] - first] = (float)stored_value(&entry.x, at);
}

/* Writes the values that are not zero and their columns, and returns how many there are. */
static inline size_t row_to_sparse(const AccelMatrix *x, size_t row, uint32_t *column,
                                   double *value)
{
    size_t count = 0;
    for (RowEntry entry = row_entries(x, row); next_entry(&entry); count++) {
        column[count] = entry.column;
        value[count] = entry.value;
    }
    return count;
}

/* w[column] += coef times the row's value there. */
static inline void row_add(const AccelMatrix *x, size_t row, double coef, double *w)
{
    RowEntry entry = row_entries(x, row);
    if (matrix_is_dense(x))
        for (uint64_t at = entry.next; at < entry.end; at++)
            w[at - entry.origin] += coef * stored_value(&entry.x, at);
    else
        for (uint64_t at = entry.next; at < entry.end; at++)
            w[x->column[at]] += coef * stored_value(&entry.x, at);
}

enum {
    PARTIAL_SUMS = 8
};

/* Walks a dense row while a value is left for each partial sum. `floats` is a constant, so that the
 * loop has no test. */
SPECIALISED void sum_dense_products(bool floats, RowEntry *entry, const double *w, double *sums)
{
    double part[PARTIAL_SUMS] = {0};
    for (; entry->next + PARTIAL_SUMS <= entry->end; entry->next += PARTIAL_SUMS)
        for (size_t s = 0; s < PARTIAL_SUMS; s++) {
            uint64_t at = entry->next + s;
            double value = floats ? entry->x.value32[at] : entry->x.value[at];
            part[s] += value * (w ? w[at - entry->origin] : value);
        }
    for (size_t s = 0; s < PARTIAL_SUMS; s++)
        sums[(entry->x.first_column + s) % PARTIAL_SUMS] = part[s];
}

/* The row times w, which is by column, or times itself if w is NULL. A column always adds to the
 * same one of a few partial sums, so zeros change no rounding and a dense row fills the vector
 * unit. */
SPECIALISED double row_product(const AccelMatrix *x, size_t row, const double *w)
{
    RowEntry entry = row_entries(x, row);
    double sums[PARTIAL_SUMS] = {0};
    if (matrix_is_dense(x) && x->value32)
        sum_dense_products(true, &entry, w, sums);
    else if (matrix_is_dense(x))
        sum_dense_products(false, &entry, w, sums);
    for (uint64_t at = entry.next; at < entry.end; at++) {
        size_t column = matrix_is_dense(&entry.x) ? at - entry.origin : entry.x.column[at];
        double value = stored_value(&entry.x, at);
        sums[column % PARTIAL_SUMS] += value * (w ? w[column] : value);
    }
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) +
           ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

/* `w` is by column, and finite. */
__attribute__((nonnull)) static inline double row_dot(const AccelMatrix *x, size_t row,
                                                      const double *w)
{
    return row_product(x, row, w);
}

/* Squared. */
static inline double row_norm(const AccelMatrix *x, size_t row)
{
    return row_product(x, row, NULL);
}

/* Of what is stored, as row_length() counts it. */
static inline double mean_entries(const AccelMatrix *x)
{
    return x->rows ? (double)matrix_length(x) / (double)x->rows : 0;
}

/* It is summed in order, so that different processors agree to the bit. */
static inline double dense_dot(const double *x, const double *y, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static inline double dense_norm(const double *x, size_t count)
{
    return dense_dot(x, x, count);
}

static inline double sum_of_sizes(const double *x, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(x[i]);
    return sum;
}
