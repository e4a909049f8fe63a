#include "core/model/scaler.h"

#include <math.h>
#include <string.h>

#include "core/model/memory.h"

const char *const SCALE_NAMES[] = {"none", "standard", "minmax", "auto", NULL};

/* One column of the rows to learn from, zeros included. */
typedef struct {
    size_t entries;
    double filled; /* the share of the rows' weight that has an entry */
    double least;
    double greatest;
    double mean;
    double spread; /* the variance over the squared range, which cannot overflow */
} Summary;

typedef struct {
    size_t count;
    uint32_t *column;
    Summary *summary;
    double weight;
    uint32_t flags_from;
} Survey;

static void survey_clear(Survey *survey)
{
    g_free(survey->column);
    g_free(survey->summary);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static double range_of(const Summary *summary)
{
    return summary->greatest - summary->least;
}

static double deviation_of(const Summary *summary)
{
    return sqrt(summary->spread) * range_of(summary);
}

static void add_level(Summary *summary, double value, double share)
{
    summary->least = summary->entries ? MIN(summary->least, value) : value;
    summary->greatest = summary->entries ? MAX(summary->greatest, value) : value;
    summary->entries++;
    summary->filled += share;
    summary->mean += share * value;
}

static void add_spread(Summary *summary, double value, double share)
{
    double range = range_of(summary), distance = range > 0 ? (value - summary->mean) / range : 0;
    summary->spread += share * distance * distance;
}

static inline void visit_entries(const Survey *survey, const ScalerInput *input,
                                 void (*add)(Summary *summary, double value, double share))
{
    const AccelMatrix *x = input->x;
    for (size_t i = 0; i < input->count; i++) {
        size_t row = input->rows[i];
        double share = (input->weight ? input->weight[row] : 1) / survey->weight;
        for (size_t e = x->start[row]; e < x->start[row + 1]; e++)
            add(&survey->summary[columns_find(survey->column, survey->count, x->column[e])],
                x->value[e], share);
    }
}

double scaler_input_weight(const ScalerInput *input)
{
    double total = 0;
    for (size_t i = 0; i < input->count; i++)
        total += input->weight ? input->weight[input->rows[i]] : 1;
    return total;
}

/* Two passes, because sums of squares cancel when a column has a large offset. */
static bool survey_columns(Survey *survey, const ScalerInput *input, Fault *fault)
{
    survey->column = matrix_used_columns(input->x, &survey->count, fault);
    survey->summary = survey->column ? TRY_ZEROS(Summary, survey->count, fault) : NULL;
    if (!survey->summary)
        return false;
    survey->weight = scaler_input_weight(input);
    survey->flags_from = input->flags_from;

    visit_entries(survey, input, add_level);
    for (Summary *summary = survey->summary; summary < survey->summary + survey->count; summary++) {
        if (summary->entries < input->count) {
            summary->least = MIN(summary->least, 0);
            summary->greatest = MAX(summary->greatest, 0);
            add_spread(summary, 0, MAX(1 - summary->filled, 0));
        }
        summary->mean = CLAMP(summary->mean, summary->least, summary->greatest);
    }
    visit_entries(survey, input, add_spread);
    return true;
}

static Scale method_of(const Survey *survey, size_t c, Scale method)
{
    return survey->flags_from && survey->column[c] >= survey->flags_from ? SCALE_NONE : method;
}

static double shift_of(const Summary *summary, Scale method)
{
    if (method == SCALE_NONE)
        return 0;
    return method == SCALE_STANDARD ? summary->mean : summary->least;
}

static double factor_of(const Summary *summary, Scale method)
{
    if (method == SCALE_NONE)
        return 1;
    double factor = 1 / (method == SCALE_STANDARD ? deviation_of(summary) : range_of(summary));
    return isfinite(factor) ? factor : 1; /* a constant column is only shifted */
}

static double scaled_mean(const Summary *summary, Scale method)
{
    return (summary->mean - shift_of(summary, method)) * factor_of(summary, method);
}

static double scaled_variance(const Survey *survey, Scale method, size_t features)
{
    double mean = 0;
    for (size_t c = 0; c < survey->count; c++)
        mean += scaled_mean(&survey->summary[c], method_of(survey, c, method)) / features;

    double squares = ((double)features - survey->count) * mean * mean;
    for (size_t c = 0; c < survey->count; c++) {
        const Summary *summary = &survey->summary[c];
        double within = deviation_of(summary) * factor_of(summary, method_of(survey, c, method));
        double between = scaled_mean(summary, method_of(survey, c, method)) - mean;
        squares += within * within + between * between;
    }
    return squares / features;
}

static bool choose_columns(Scaler *scaler, const Survey *survey, const ScalerInput *input,
                           Fault *fault)
{
    size_t used = 0;
    for (size_t c = 0; c < survey->count; c++)
        used += survey->summary[c].entries && method_of(survey, c, scaler->method) != SCALE_NONE;
    bool shift_all = input->shift_matters && used <= SCALER_NARROW;

    uint32_t *column = TRY_ARRAY(uint32_t, used, fault);
    double *shift = TRY_ARRAY(double, used, fault), *factor = TRY_ARRAY(double, used, fault);
    *scaler = (Scaler){scaler->method, 0, column, shift, factor};
    if (!column || !shift || !factor)
        return false;

    for (size_t c = 0; c < survey->count; c++) {
        const Summary *summary = &survey->summary[c];
        if (!summary->entries || method_of(survey, c, scaler->method) == SCALE_NONE)
            continue;
        if (!isfinite(range_of(summary)))
            return fault_set(fault, FAULT_INVALID, "overflow", "feature %u is too large to scale",
                             survey->column[c]);
        bool shifted = shift_all || 2 * summary->entries >= input->count;
        column[scaler->count] = survey->column[c];
        shift[scaler->count] = shifted ? shift_of(summary, scaler->method) : 0;
        factor[scaler->count++] = factor_of(summary, scaler->method);
    }
    return true;
}

bool scaler_fit(Scaler *scaler, Scale method, const ScalerInput *input, double *variance,
                Fault *fault)
{
    *scaler = (Scaler){.method = method};
    if (method == SCALE_NONE && !variance)
        return true;

    g_auto(Survey) survey = {0};
    if (!survey_columns(&survey, input, fault))
        return false;
    if (variance)
        *variance = scaled_variance(&survey, method, input->features);
    if (method == SCALE_NONE || choose_columns(scaler, &survey, input, fault))
        return true;
    scaler_clear(scaler);
    return false;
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

static bool append_scaled(Matrix *scaled, const Scaler *scaler, uint32_t column, double value,
                          Fault *fault)
{
    size_t c = columns_find(scaler->column, scaler->count, column);
    double result = c < scaler->count ? (value - scaler->shift[c]) * scaler->factor[c] : value;
    if (!isfinite(result))
        return fault_set(fault, FAULT_INVALID, "overflow",
                         "the value %g of feature %u is too large to scale", value, column);
    if (result != 0)
        matrix_append(scaled, column, result);
    return true;
}

/* Merges the row's entries with the `shifted` columns, whose zeros become entries. */
static bool scale_row(Matrix *scaled, const Scaler *scaler, const uint32_t *shifted,
                      const AccelMatrix *x, size_t row, Fault *fault)
{
    size_t e = x->start[row], end = x->start[row + 1];
    while (e < end || *shifted != UINT32_MAX) {
        uint32_t column = e < end ? MIN(x->column[e], *shifted) : *shifted;
        double value = e < end && x->column[e] == column ? x->value[e++] : 0;
        shifted += *shifted == column;
        if (!append_scaled(scaled, scaler, column, value, fault))
            return false;
    }
    matrix_end_row(scaled);
    return true;
}

bool scaler_apply(const Scaler *scaler, const AccelMatrix *x, Matrix *scaled, Fault *fault)
{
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

    if (!matrix_restart(scaled, columns, x->rows, matrix_entries(x) + x->rows * count, fault))
        return false;
    for (size_t row = 0; row < x->rows; row++)
        if (!scale_row(scaled, scaler, shifted, x, row, fault))
            return false;
    return true;
}
