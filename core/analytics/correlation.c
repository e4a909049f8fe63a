/* Once each column has mean 0 and length 1, a coefficient is an inner product. That does not hold
 * where cells are missing, and those pairs go to pairwise.c. */
#include "core/analytics/correlation.h"

#include <math.h>
#include <string.h>

#include "core/analytics/pairwise.h"
#include "core/base/compare.h"

enum {
    PANEL_VALUES = 1 << 20
};

/* A column's values or ranks. Each stands for (it - mean) * scale. */
typedef struct {
    const uint32_t *row;
    const double *entry;
    size_t entries;
    double zero;
    double mean;
    double scale; /* NAN if the spread is too great or too small for a double */
} StandardColumn;

static StandardColumn standard_of(const Correlator *correlator, size_t column,
                                  Coefficient coefficient)
{
    const Transposed *transposed = correlator->transposed;
    const ColumnProfile *profile = &correlator->profile->columns[column];
    bool ranks = coefficient == SPEARMAN;
    double squares = ranks ? profile->rank_squares : profile->moments.squares;
    return (StandardColumn){
        .row = transposed->row + transposed->start[column],
        .entry = (ranks ? transposed->rank : transposed->value) + transposed->start[column],
        .entries = column_entries(transposed, column),
        .zero = ranks ? profile->zero_rank : 0,
        .mean = ranks ? 0 : profile->moments.mean,
        .scale = isnormal(squares) ? 1 / sqrt(squares) : NAN,
    };
}

/* Writes the rows from `first` up to `end`, and leaves the column with the entries after them. */
static void take_rows(StandardColumn *column, size_t first, size_t end, double *out)
{
    double mean = column->mean, scale = column->scale, zero = (column->zero - mean) * scale;
    for (size_t row = first; row < end; row++)
        out[row - first] = zero;
    size_t e = 0;
    for (; e < column->entries && column->row[e] < end; e++)
        out[column->row[e] - first] = (column->entry[e] - mean) * scale;
    column->row += e;
    column->entry += e;
    column->entries -= e;
}

static double clamped(double coefficient)
{
    return fabs(coefficient) > 1 ? copysign(1, coefficient) : coefficient;
}

static bool is_comparable(const ColumnProfile *column)
{
    return !column->is_category && column->distinct > 1;
}

/* The label sums to 0, so its sum over the column's zeros is the opposite of that over the rest. */
static double product_with_label(StandardColumn column, const double *label, bool has_zeros)
{
    double sum = 0, covered = 0;
    for (size_t e = 0; e < column.entries; e++) {
        sum += (column.entry[e] - column.mean) * label[column.row[e]];
        covered += label[column.row[e]];
    }
    return (sum - (has_zeros ? (column.zero - column.mean) * covered : 0)) * column.scale;
}

static bool correlate_missing_with_label(const Correlator *correlator, Fault *fault)
{
    Profile *profile = correlator->profile;
    AUTO_FREE ColumnPair *pairs = NEW_ARRAY(ColumnPair, profile->count);
    if (!pairs)
        return fault_no_memory(fault);
    size_t count = 0;
    for (size_t c = 0; c < profile->count; c++)
        if (is_comparable(&profile->columns[c]) &&
            (profile->columns[c].missing || profile->label->missing))
            pairs[count++] = (ColumnPair){.column = {c, profile->count}};
    if (!correlate_pairwise(correlator->transposed, profile->columns, pairs, count,
                            correlator->accel->host_threads, correlator->monitor, fault))
        return false;
    for (const ColumnPair *pair = pairs; pair < pairs + count; pair++)
        for (Coefficient k = 0; k < COEFFICIENTS; k++)
            profile->columns[pair->column[0]].with_label[k] = clamped(pair->coefficient[k]);
    return true;
}

bool correlate_with_label(const Correlator *correlator, Fault *fault)
{
    const Transposed *transposed = correlator->transposed;
    Profile *profile = correlator->profile;
    if (!profile->label || profile->label->distinct < 2 ||
        (profile->label->is_category && profile->label->distinct > 2))
        return true;
    AUTO_FREE double *label = BIG_ARRAY(double, transposed->rows);
    if (!label)
        return fault_no_memory(fault);
    for (Coefficient k = 0; k < COEFFICIENTS; k++) {
        StandardColumn whole = standard_of(correlator, profile->count, k);
        take_rows(&whole, 0, transposed->rows, label);
#pragma omp parallel for schedule(guided) num_threads(correlator->accel->host_threads)
        for (size_t c = 0; c < profile->count; c++)
            if (is_comparable(&profile->columns[c]))
                profile->columns[c].with_label[k] = clamped(product_with_label(
                    standard_of(correlator, c, k), label, column_zeros(transposed, c) > 0));
    }
    return correlate_missing_with_label(correlator, fault);
}

static int fullest_first(const void *a, const void *b, void *context)
{
    const ColumnProfile *columns = context;
    uint32_t left = columns[*(const uint32_t *)a].nonzeros;
    uint32_t right = columns[*(const uint32_t *)b].nonzeros;
    return left == right ? compare_uint32s(a, b) : COMPARE(right, left);
}

static bool choose_columns(Profile *profile, Fault *fault)
{
    uint32_t *chosen = profile->compared_columns = NEW_ARRAY(uint32_t, profile->count);
    if (!chosen)
        return fault_no_memory(fault);
    size_t most = PROFILE_MOST_COMPARED;
    for (size_t c = 0; c < profile->count; c++) {
        if (!is_comparable(&profile->columns[c]))
            continue;
        chosen[profile->comparable++] = c;
        most = profile->columns[c].missing ? PROFILE_MOST_WITH_MISSING : most;
    }
    profile->compared = profile->comparable < most ? profile->comparable : most;
    qsort_r(chosen, profile->comparable, sizeof *chosen, fullest_first, profile->columns);
    qsort(chosen, profile->compared, sizeof *chosen, compare_uint32s);
    return true;
}

/* The device sums the products of a panel of rows at a time. */
static bool sum_products(const Correlator *correlator, Coefficient coefficient, Fault *fault)
{
    const Accel *accel = correlator->accel;
    const Profile *profile = correlator->profile;
    size_t rows = correlator->transposed->rows, width = profile->compared;
    size_t most = (PANEL_VALUES / width / 16 * 2 + 1) * 8; /* an odd number of cache lines */
    AUTO_FREE StandardColumn *columns = NEW_ARRAY(StandardColumn, width);
    AUTO_FREE double *panel = BIG_ARRAY(double, (size_t)width *most);
    if (!columns || !panel)
        return fault_no_memory(fault);
    for (size_t c = 0; c < width; c++)
        columns[c] = standard_of(correlator, profile->compared_columns[c], coefficient);

    for (size_t first = 0; first < rows; first += most) {
        size_t count = rows - first < most ? rows - first : most, height = (count + 7) / 8 * 8;
#pragma omp parallel for num_threads(accel->host_threads)
        for (size_t c = 0; c < width; c++) {
            take_rows(&columns[c], first, first + count, panel + c * height);
            memset(panel + c * height + count, 0, (height - count) * sizeof *panel);
        }
        AccelError error;
        if (!accel->plugin->analytics->add_products(accel->device, panel, width, height,
                                                    profile->correlation[coefficient], &error))
            return fault_from_accel(fault, &error);
        FitProgress progress = {.finished = correlator->transposed->columns};
        if (!analysis_proceed(correlator->monitor, progress, fault))
            return false;
    }
    return true;
}

static bool has_missing(const Profile *profile, size_t i, size_t j)
{
    return profile->columns[profile->compared_columns[i]].missing ||
           profile->columns[profile->compared_columns[j]].missing;
}

static bool correlate_missing(const Correlator *correlator, Fault *fault)
{
    Profile *profile = correlator->profile;
    size_t width = profile->compared, count = 0;
    AUTO_FREE ColumnPair *pairs = NEW_ARRAY(ColumnPair, width * width / 2);
    if (!pairs)
        return fault_no_memory(fault);
    for (size_t i = 0; i < width; i++)
        for (size_t j = i + 1; j < width; j++)
            if (has_missing(profile, i, j))
                pairs[count++] = (ColumnPair){
                    .column = {profile->compared_columns[i], profile->compared_columns[j]}};
    if (!correlate_pairwise(correlator->transposed, profile->columns, pairs, count,
                            correlator->accel->host_threads, correlator->monitor, fault))
        return false;
    const ColumnPair *pair = pairs;
    for (size_t i = 0; i < width; i++) {
        for (size_t j = i + 1; j < width; j++) {
            if (!has_missing(profile, i, j))
                continue;
            profile->correlation[PEARSON][i * width + j] = pair->coefficient[PEARSON];
            profile->correlation[SPEARMAN][i * width + j] = pair++->coefficient[SPEARMAN];
        }
    }
    return true;
}

static void mirror(double *matrix, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        matrix[i * width + i] = 1;
        for (size_t j = i + 1; j < width; j++)
            matrix[j * width + i] = matrix[i * width + j] = clamped(matrix[i * width + j]);
    }
}

bool correlate_pairs(const Correlator *correlator, Fault *fault)
{
    Profile *profile = correlator->profile;
    if (!choose_columns(profile, fault))
        return false;
    size_t width = profile->compared;
    for (Coefficient k = 0; k < COEFFICIENTS; k++) {
        profile->correlation[k] = NEW_ARRAY(double, (size_t)width *width);
        if (!profile->correlation[k])
            return fault_no_memory(fault);
        if (width > 1 && !sum_products(correlator, k, fault))
            return false;
    }
    if (!correlate_missing(correlator, fault))
        return false;
    for (Coefficient k = 0; k < COEFFICIENTS; k++)
        mirror(profile->correlation[k], width);
    return true;
}
