#include "core/prepare/scaler.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/data/dense_moments.h"

const char *const SCALE_NAMES[] = {"none", "standard", "minmax", "auto", NULL};

typedef struct {
    size_t count;
    uint32_t *column;
    Moments *moments;
    double weight;
} ColumnMoments;

static inline void visit_entries(const ColumnMoments *measured, const ScalerInput *input,
                                 void (*add)(Moments *moments, double value, double share))
{
    const AccelMatrix *x = input->x;
    size_t end = input->flags_from ? input->flags_from : x->columns;
    for (size_t i = 0; i < input->count; i++) {
        size_t row = input->rows[i];
        double share = (input->weight ? input->weight[row] : 1) / measured->weight;
        for (RowEntry entry = row_entries(x, row); next_entry(&entry) && entry.column < end;)
            add(&measured->moments[columns_find(measured->column, measured->count, entry.column)],
                entry.value, share);
    }
}

double scaler_input_weight(const ScalerInput *input)
{
    double total = 0;
    for (size_t i = 0; i < input->count; i++)
        total += input->weight ? input->weight[input->rows[i]] : 1;
    return total;
}

static bool measure_dense(ColumnMoments *measured, const ScalerInput *input, Fault *fault)
{
    const AccelMatrix *x = input->x;
    measured->count = x->columns;
    measured->column = TRY_ARRAY(uint32_t, x->columns, fault);
    measured->moments = TRY_ZEROS(Moments, x->columns, fault);
    if (!measured->column || !measured->moments)
        return false;
    WeightedRows rows = {*x, input->rows, input->count, input->weight,
                         .total_weight = scaler_input_weight(input)};
    dense_moments_add(measured->moments, &rows);
    for (size_t c = 0; c < x->columns; c++) {
        measured->column[c] = c;
        moments_add_zeros(&measured->moments[c], input->count);
    }
    dense_moments_add_spread(measured->moments, &rows);
    return true;
}

/* A table's terms of text far outnumber its numbers, and are not worth a pass. */
static uint32_t *list_columns(const ScalerInput *input, size_t *count, Fault *fault)
{
    if (!input->flags_from)
        return matrix_used_columns(input->x, count, fault);
    *count = input->flags_from;
    uint32_t *column = TRY_ARRAY(uint32_t, *count, fault);
    for (size_t c = 0; column && c < *count; c++)
        column[c] = c;
    return column;
}

static bool measure_columns(ColumnMoments *measured, const ScalerInput *input, Fault *fault)
{
    if (matrix_is_dense(input->x))
        return measure_dense(measured, input, fault);
    measured->column = list_columns(input, &measured->count, fault);
    measured->moments = measured->column ? TRY_ZEROS(Moments, measured->count, fault) : NULL;
    if (!measured->moments)
        return false;
    measured->weight = scaler_input_weight(input);

    visit_entries(measured, input, moments_add);
    for (size_t c = 0; c < measured->count; c++)
        moments_add_zeros(&measured->moments[c], input->count);
    visit_entries(measured, input, moments_add_spread);
    return true;
}

static bool is_scaled(const ColumnMoments *measured, const ScalerInput *input, size_t c)
{
    return measured->moments[c].entries &&
           !(input->flags_from && measured->column[c] >= input->flags_from);
}

static double shift_of(const Moments *moments, Scale method)
{
    return method == SCALE_STANDARD ? moments->mean : moments->least;
}

static double factor_of(const Moments *moments, Scale method)
{
    double factor =
        1 / (method == SCALE_STANDARD ? moments_deviation(moments) : moments_range(moments));
    return isfinite(factor) ? factor : 1; /* a constant column is only shifted */
}

static bool choose_columns(Scaler *scaler, const ColumnMoments *measured, const ScalerInput *input,
                           Fault *fault)
{
    size_t used = 0;
    for (size_t c = 0; c < measured->count; c++)
        used += is_scaled(measured, input, c);
    bool shift_all = input->shift_matters && used <= SCALER_NARROW;

    uint32_t *column = TRY_ARRAY(uint32_t, used, fault);
    double *shift = TRY_ARRAY(double, used, fault), *factor = TRY_ARRAY(double, used, fault);
    *scaler = (Scaler){scaler->method, 0, column, shift, factor};
    if (!column || !shift || !factor)
        return false;

    for (size_t c = 0; c < measured->count; c++) {
        const Moments *moments = &measured->moments[c];
        if (!is_scaled(measured, input, c))
            continue;
        if (!isfinite(moments_range(moments)))
            return fault_set(fault, ERR_OVERFLOW, "feature %u is too large to scale",
                             measured->column[c]);
        bool shifted = shift_all || 2 * moments->entries >= input->count;
        column[scaler->count] = measured->column[c];
        shift[scaler->count] = shifted ? shift_of(moments, scaler->method) : 0;
        factor[scaler->count++] = factor_of(moments, scaler->method);
    }
    return true;
}

bool scaler_fit(Scaler *scaler, Scale method, const ScalerInput *input, Fault *fault)
{
    *scaler = (Scaler){.method = method};
    ColumnMoments measured = {0};
    bool fitted = method == SCALE_NONE || (measure_columns(&measured, input, fault) &&
                                           choose_columns(scaler, &measured, input, fault));
    g_free(measured.column);
    g_free(measured.moments);
    if (!fitted)
        scaler_clear(scaler);
    return fitted;
}

void scaler_clear(Scaler *scaler)
{
    g_free((void *)scaler->column);
    g_free((void *)scaler->shift);
    g_free((void *)scaler->factor);
    *scaler = (Scaler){0};
}

bool scaler_equal(const Scaler *a, const Scaler *b)
{
    if (a->method != b->method || a->count != b->count)
        return false;
    for (size_t c = 0; c < a->count; c++)
        if (a->column[c] != b->column[c] || a->shift[c] != b->shift[c] ||
            a->factor[c] != b->factor[c])
            return false;
    return true;
}

size_t scaler_shifted(const Scaler *scaler)
{
    size_t shifted = 0;
    for (size_t c = 0; c < scaler->count; c++)
        shifted += scaler->shift[c] != 0;
    return shifted;
}

static bool refuse_overflow(double value, size_t column, Fault *fault)
{
    return fault_set(fault, ERR_OVERFLOW, "the value %g of feature %zu is too large to scale",
                     value, column);
}

static bool append_scaled(Matrix *scaled, const Scaler *scaler, uint32_t column, double value,
                          Fault *fault)
{
    size_t c = columns_find(scaler->column, scaler->count, column);
    double result = c < scaler->count ? (value - scaler->shift[c]) * scaler->factor[c] : value;
    if (!isfinite(result))
        return refuse_overflow(value, column, fault);
    if (result != 0)
        matrix_append(scaled, column, result);
    return true;
}

/* Merges the row's entries with the `shifted` columns, whose zeros become entries. */
static bool scale_row(Matrix *scaled, const Scaler *scaler, const uint32_t *shifted,
                      const AccelMatrix *x, size_t row, Fault *fault)
{
    RowEntry entry = row_entries(x, row);
    bool more = next_entry(&entry);
    while (more || *shifted != UINT32_MAX) {
        uint32_t column = more ? MIN(entry.column, *shifted) : *shifted;
        double value = 0;
        if (more && entry.column == column) {
            value = entry.value;
            more = next_entry(&entry);
        }
        shifted += *shifted == column;
        if (!append_scaled(scaled, scaler, column, value, fault))
            return false;
    }
    matrix_end_row(scaled);
    return true;
}

/* `shift` and `factor` have a number for each of a row's values. */
static bool scale_dense_row(const double *shift, const double *factor, const AccelMatrix *x,
                            size_t row, double *out, Fault *fault)
{
    size_t width = dense_width(x);
    double overflows = 0; /* NaN after any */
    row_to_doubles(x, row, x->first_column, width, out);
#pragma omp simd reduction(+ : overflows)
    for (size_t c = 0; c < width; c++) {
        out[c] = (out[c] - shift[c]) * factor[c];
        overflows += out[c] * 0;
    }
    for (size_t c = 0; isnan(overflows) && c < width; c++)
        if (!isfinite(out[c]))
            return refuse_overflow(row_value(x, row, x->first_column + c), x->first_column + c,
                                   fault);
    return true;
}

static bool scale_dense(const Scaler *scaler, const AccelMatrix *x, Matrix *scaled, Fault *fault)
{
    size_t width = dense_width(x);
    g_autofree double *shift = TRY_ZEROS(double, width, fault);
    g_autofree double *factor = TRY_ARRAY(double, width, fault);
    double *cells = matrix_restart_dense(scaled, x->first_column, x->columns, x->rows, fault);
    if (!shift || !factor || !cells)
        return false;
    for (size_t c = 0; c < width; c++) {
        size_t listed = columns_find(scaler->column, scaler->count, x->first_column + c);
        shift[c] = listed < scaler->count ? scaler->shift[listed] : 0;
        factor[c] = listed < scaler->count ? scaler->factor[listed] : 1;
    }
    for (size_t row = 0; row < x->rows; row++)
        if (!scale_dense_row(shift, factor, x, row, cells + row * width, fault))
            return false;
    return true;
}

/* Shifting a column that dense rows lack would make them wider. */
static bool stays_dense(const Scaler *scaler, const AccelMatrix *x)
{
    bool stays = matrix_is_dense(x);
    for (size_t c = 0; stays && c < scaler->count; c++)
        stays = scaler->shift[c] == 0 || scaler->column[c] - x->first_column < dense_width(x);
    return stays;
}

bool scaler_apply(const Scaler *scaler, const AccelMatrix *x, Matrix *scaled, Fault *fault)
{
    if (stays_dense(scaler, x))
        return scale_dense(scaler, x, scaled, fault);
    size_t count = 0, columns = x->columns;
    g_autofree uint32_t *shifted = TRY_ZEROS(uint32_t, scaler_shifted(scaler) + 1, fault);
    if (!shifted)
        return false;
    for (size_t c = 0; c < scaler->count; c++)
        if (scaler->shift[c] != 0)
            shifted[count++] = scaler->column[c];
    shifted[count] = UINT32_MAX;
    if (count)
        columns = MAX(columns, (size_t)shifted[count - 1] + 1);

    if (!matrix_restart(scaled, columns, x->rows, matrix_length(x) + x->rows * count, fault))
        return false;
    for (size_t row = 0; row < x->rows; row++)
        if (!scale_row(scaled, scaler, shifted, x, row, fault))
            return false;
    return true;
}
