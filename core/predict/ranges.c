#include "core/predict/ranges.h"

#include "core/base/warning.h"
#include "core/data/diagnostic.h"

#define COLUMNS_NAMED 5
/* If so many values all lie below this share of the training mean, the unit has likely changed. */
#define SHRUNKEN_ROWS 20
#define SHRUNKEN_SHARE 0.1
/* An RBF kernel value of exp(-10) is too small to move a decision. */
#define REMOTE_EXPONENT 10

/* What one column's values have shown. */
typedef struct ColumnSeen {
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

/* Returns a lower bound on the row's squared distance from any training row. */
static double add_row(RangeCheck *check, const AccelMatrix *x, size_t row)
{
    const Model *model = check->model;
    RowEntry entry = row_entries(x, row);
    bool more = next_entry(&entry);
    double squares = 0;
    for (size_t r = 0; r < model->range_count; r++) {
        const ColumnRange *range = &model->ranges[r];
        while (more && entry.column < range->column)
            more = next_entry(&entry);
        double value = more && entry.column == range->column ? entry.value : 0;
        double excess = MAX(range->least - value, value - range->greatest);
        ColumnSeen *seen = &check->columns[r];
        seen->nonzeros += fabs(value) > 0;
        seen->largest = fabs(value) > seen->largest ? fabs(value) : seen->largest;
        if (isnan(value) || excess <= range->greatest - range->least)
            continue;
        if (!seen->rows++)
            seen->example = value;
        squares += pow(excess * seen->factor, 2);
    }
    return squares;
}

void range_check_add(RangeCheck *check, const AccelMatrix *x)
{
    const AccelKernel *kernel = &check->model->functions.kernel;
    if (!check->columns)
        check->columns = columns_new(check->model);
    check->rows += x->rows;
    for (size_t row = 0; row < x->rows; row++) {
        double squares = add_row(check, x, row);
        check->remote_rows +=
            kernel->type == ACCEL_RBF && kernel->gamma * squares > REMOTE_EXPONENT;
    }
}

static bool is_shrunken(const ColumnRange *range, const ColumnSeen *seen)
{
    return seen->nonzeros >= SHRUNKEN_ROWS && seen->largest < SHRUNKEN_SHARE * fabs(range->mean);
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
