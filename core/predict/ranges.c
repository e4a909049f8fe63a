#include "core/predict/ranges.h"

#include "accel/wide.h"
#include "core/base/warning.h"
#include "core/data/diagnostic.h"

#define COLUMNS_NAMED 5
#define ROWS_AT_ONCE 4
#define ENTRIES_A_RANGE 4 /* that take as long to look at */
/* If so many values all lie below this share of the training mean, the unit has likely changed. */
#define SHRUNKEN_ROWS 20
#define SHRUNKEN_SHARE 0.1
/* An RBF kernel value of exp(-10) is too small to move a decision. */
#define REMOTE_EXPONENT 10

/* What one column's values have shown. */
typedef struct ColumnSeen {
    /* These two may fall short once they cannot change whether the column is shrunken. */
    size_t nonzeros;
    double largest; /* in magnitude */
    size_t rows;    /* that are outside its range by more than the range is wide */
    double example;
    double factor; /* from the column's unit to the kernel's */
} ColumnSeen;

static ColumnSeen *columns_new(const Model *model)
{
    const Scaler *scaler = &model->scaler;
    g_autofree uint32_t *encoded = model->table ? encoder_columns(&model->encoder) : NULL;
    ColumnSeen *columns = g_new0(ColumnSeen, model->range_count);
    for (size_t r = 0; r < model->range_count; r++) {
        uint32_t column = encoded ? encoded[model->ranges[r].column - 1] : model->ranges[r].column;
        size_t scaled = columns_find(scaler->column, scaler->count, column);
        if (!encoded || model->encoder.known[column - 1])
            columns[r].factor = scaled < scaler->count ? scaler->factor[scaled] : 1;
    }
    return columns;
}

static double excess_of(const ColumnRange *range, double value)
{
    return MAX(range->least - value, value - range->greatest);
}

static bool is_far_out(const ColumnRange *range, double value)
{
    return excess_of(range, value) > range->greatest - range->least;
}

static bool is_small(const ColumnRange *range, double size)
{
    return size < SHRUNKEN_SHARE * fabs(range->mean);
}

/* For the listed ranges. Returns a lower bound on the row's squared distance from any training row.
 */
static double add_row(RangeCheck *check, const size_t *listed, size_t count, const AccelMatrix *x,
                      size_t row)
{
    double squares = 0;
    for (const size_t *r = listed; r < listed + count; r++) {
        const ColumnRange *range = &check->model->ranges[*r];
        double value = row_value(x, row, range->column);
        ColumnSeen *seen = &check->columns[*r];
        seen->nonzeros += fabs(value) > 0;
        seen->largest = fabs(value) > seen->largest ? fabs(value) : seen->largest;
        if (!is_far_out(range, value))
            continue;
        if (!seen->rows++)
            seen->example = value;
        squares += pow(excess_of(range, value) * seen->factor, 2);
    }
    return squares;
}

/* By column. A missing cell counts in none. */
typedef struct {
    double *least, *greatest, *nonzeros;
} Extents;

ALSO_WIDE static void widen_extents(Extents extents, const double *const rows[ROWS_AT_ONCE],
                                    size_t width)
{
#pragma omp simd
    for (size_t c = 0; c < width; c++) {
        double least = extents.least[c], greatest = extents.greatest[c],
               nonzeros = extents.nonzeros[c];
        UNROLLED
        for (size_t r = 0; r < ROWS_AT_ONCE; r++) {
            double value = rows[r][c];
            least = least > value ? value : least;
            greatest = greatest < value ? value : greatest;
            nonzeros += fabs(value) > 0 ? 1.0 : 0.0;
        }
        extents.least[c] = least;
        extents.greatest[c] = greatest;
        extents.nonzeros[c] = nonzeros;
    }
}

/* In place if they are stored so, and else in `room`. A row past the last is all missing cells. */
static const double *row_values(const AccelMatrix *x, size_t row, size_t first, double *room)
{
    size_t width = x->columns - first;
    if (row < x->rows && !x->value32)
        return x->value + row_start(x, row);
    if (row < x->rows)
        row_to_doubles(x, row, first, width, room);
    for (size_t c = 0; row >= x->rows && c < width; c++)
        room[c] = NAN;
    return room;
}

/* `room` is for ROWS_AT_ONCE rows. */
static void measure_dense(Extents extents, const AccelMatrix *x, double *room)
{
    size_t width = dense_width(x);
    for (size_t c = 0; c < width; c++) {
        extents.least[c] = INFINITY;
        extents.greatest[c] = -INFINITY;
    }
    for (size_t row = 0; row < x->rows; row += ROWS_AT_ONCE) {
        const double *rows[ROWS_AT_ONCE];
        for (size_t r = 0; r < ROWS_AT_ONCE; r++)
            rows[r] = row_values(x, row + r, x->first_column, room + r * width);
        widen_extents(extents, rows, width);
    }
}

/* The extents start as zeros, since any column may have one. Stores are what takes time here, so
 * the counts stop once they are large enough. */
static void measure_sparse(Extents extents, const AccelMatrix x)
{
    for (uint64_t at = x.start[0], end = x.start[x.rows]; at < end; at++) {
        size_t c = x.column[at];
        double value = stored_value(&x, at);
        if (G_UNLIKELY(value < extents.least[c]))
            extents.least[c] = value;
        if (G_UNLIKELY(value > extents.greatest[c]))
            extents.greatest[c] = value;
        if (G_UNLIKELY(extents.nonzeros[c] < SHRUNKEN_ROWS))
            extents.nonzeros[c] += fabs(value) > 0;
    }
}

/* Few columns have a value that is far out, and their extents clear the others many times faster
 * than the rows would. Lists the ranges that are left, and returns how many. */
static size_t add_extents(RangeCheck *check, const AccelMatrix *x, size_t *listed)
{
    const Model *model = check->model;
    size_t first = matrix_is_dense(x) ? x->first_column : 0, width = x->columns - first;
    g_autofree double *room = g_try_new0(double, (3 + ROWS_AT_ONCE) * width);
    if (!room)
        return model->range_count;
    Extents extents = {room, room + width, room + 2 * width};
    if (matrix_is_dense(x))
        measure_dense(extents, x, room + 3 * width);
    else
        measure_sparse(extents, *x);

    size_t left = 0;
    for (size_t r = 0; r < model->range_count; r++) {
        const ColumnRange *range = &model->ranges[r];
        size_t c = range->column - first;
        if (c >= width || is_far_out(range, extents.least[c]) ||
            is_far_out(range, extents.greatest[c])) {
            listed[left++] = r;
            continue;
        }
        check->columns[r].nonzeros = (size_t)extents.nonzeros[c];
        check->columns[r].largest = MAX(-extents.least[c], extents.greatest[c]);
    }
    return left;
}

/* A missing cell counts for nothing. */
ALSO_WIDE static void measure_values(const double *values, size_t count, double extent[2])
{
    double least = extent[0], greatest = extent[1];
#pragma omp simd reduction(min : least) reduction(max : greatest)
    for (size_t at = 0; at < count; at++) {
        least = least > values[at] ? values[at] : least;
        greatest = greatest < values[at] ? values[at] : greatest;
    }
    extent[0] = least;
    extent[1] = greatest;
}

/* Sparse flags and pixels share one range, so the extent of all their values clears every column
 * at once. One value of the usual size then shows that a column has not shrunk, and is noted. */
static bool all_in_range(RangeCheck *check, const AccelMatrix *x)
{
    if (matrix_is_dense(x) || x->value32)
        return false;
    double extent[2] = {0};
    measure_values(x->value + row_start(x, 0), matrix_length(x), extent);
    for (size_t r = 0; r < check->model->range_count; r++) {
        const ColumnRange *range = &check->model->ranges[r];
        double *largest = &check->columns[r].largest;
        if (is_far_out(range, extent[0]) || is_far_out(range, extent[1]))
            return false;
        for (size_t row = 0; row < x->rows && is_small(range, *largest); row++)
            *largest = fmax(*largest, fabs(row_value(x, row, range->column)));
        if (is_small(range, *largest))
            return false;
    }
    return true;
}

void range_check_rows(RangeCheck *check, const Model *model, const AccelMatrix *x)
{
    const AccelKernel *kernel = &model->functions.kernel;
    range_check_clear(check);
    *check = (RangeCheck){model, x->rows, .columns = columns_new(model)};
    /* Extents cost a look at each value and column. Rows cost one at each of their ranges. */
    bool extents_pay = x->rows >= ROWS_AT_ONCE && ENTRIES_A_RANGE * model->range_count * x->rows >=
                                                      matrix_length(x) + ROWS_AT_ONCE * x->columns;
    if (extents_pay && all_in_range(check, x))
        return;
    g_autofree size_t *listed = g_new(size_t, model->range_count);
    for (size_t r = 0; r < model->range_count; r++)
        listed[r] = r;
    size_t count = extents_pay ? add_extents(check, x, listed) : model->range_count;
    for (size_t row = 0; count && row < x->rows; row++) {
        double squares = add_row(check, listed, count, x, row);
        check->remote_rows +=
            kernel->type == ACCEL_RBF && kernel->gamma * squares > REMOTE_EXPONENT;
    }
}

void range_check_merge(RangeCheck *check, const RangeCheck *later)
{
    if (!check->columns)
        check->columns = g_new0(ColumnSeen, check->model->range_count);
    check->rows += later->rows;
    check->remote_rows += later->remote_rows;
    for (size_t r = 0; r < check->model->range_count; r++) {
        ColumnSeen *seen = &check->columns[r];
        const ColumnSeen *more = &later->columns[r];
        seen->example = seen->rows ? seen->example : more->example;
        seen->rows += more->rows;
        seen->nonzeros += more->nonzeros;
        seen->largest = MAX(seen->largest, more->largest);
    }
}

static bool is_shrunken(const ColumnRange *range, const ColumnSeen *seen)
{
    return seen->nonzeros >= SHRUNKEN_ROWS && is_small(range, seen->largest);
}

static void describe_column(GString *text, const Model *model, const ColumnRange *range,
                            const ColumnSeen *seen)
{
    if (model->table)
        g_string_append(text, quote_string(model->table->features[range->column - 1].name).text);
    else
        g_string_append_printf(text, "feature %zu", (size_t)range->column);
    if (seen->rows)
        g_string_append_printf(text, " (%g to %g in training, but %g here; %zu %s)", range->least,
                               range->greatest, seen->example, seen->rows,
                               seen->rows == 1 ? "row" : "rows");
    else
        g_string_append_printf(text, " (%g on average in training, but at most %g here)",
                               range->mean, seen->largest);
}

void range_check_warn(const RangeCheck *check, json_t *warnings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t count = 0;
    for (size_t r = 0; check->columns && r < check->model->range_count; r++)
        if ((check->columns[r].rows || is_shrunken(&check->model->ranges[r], &check->columns[r])) &&
            count++ < COLUMNS_NAMED)
            describe_column(g_string_append(text, count > 1 ? ", " : ""), check->model,
                            &check->model->ranges[r], &check->columns[r]);
    if (!count)
        return;
    if (count > COLUMNS_NAMED)
        g_string_append_printf(text, " and %zu more", count - COLUMNS_NAMED);
    if (check->remote_rows)
        g_string_append_printf(text,
                               ". %zu of %zu rows are so far from every support vector that they "
                               "all get the same answer",
                               check->remote_rows, check->rows);
    warning_add(warnings, WARN_OUT_OF_RANGE,
                "some values are far outside the training range, perhaps in another unit: %s",
                text->str);
}

void range_check_clear(RangeCheck *check)
{
    g_clear_pointer(&check->columns, g_free);
}
