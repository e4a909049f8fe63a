/* exact_sum(), compiled for each instruction set. */
#include "core/gram/exact.h"

#include "accel/simd/functions.h"

enum {
    LINE_VECS = EXACT_ROWS / LANES,
    VECTORS_AT_ONCE = 256,
};

/* Past this exponent, the rounding of the norms would show in the thirteenth digit. */
static const double MOST_CANCELLATION = 512;
static const double NEGLIGIBLE_EXPONENT = -64;

static bool would_cancel(const ExactPanel *panel, double norm)
{
    return panel->curve.type == ACCEL_RBF &&
           panel->curve.scale * (norm + panel->largest_norm) > MOST_CANCELLATION;
}

/* Rounding does not show in a kernel value that is all but zero anyway. */
static bool cancels_visibly(const ExactPanel *panel, double norm, double measure)
{
    double rounding = 1e-12 * (norm + panel->largest_norm);
    return !((measure + rounding) * panel->curve.scale < NEGLIGIBLE_EXPONENT);
}

SPECIALISED double largest_of(const Vec values[LINE_VECS])
{
    Vec largest = values[0];
    UNROLLED
    for (size_t k = 1; k < LINE_VECS; k++)
        largest = vec_max(largest, values[k]);
    return vec_largest(largest);
}

SPECIALISED void measure_products(const ExactPanel *panel, const AccelMatrix *x, size_t row,
                                  double norm, Vec measures[LINE_VECS])
{
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        measures[k] = vec_all(0);
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        const Vec *line = (const Vec *)panel->lines[panel->line_of[entry.column]];
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            measures[k] += entry.value * line[k];
    }
    if (panel->curve.type != ACCEL_RBF)
        return;
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        measures[k] -= (((const Vec *)panel->norm)[k] + norm) / 2;
}

SPECIALISED void measure_differences(const ExactPanel *panel, const AccelMatrix *x, size_t row,
                                     Vec measures[LINE_VECS])
{
    double unmatched = 0;
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        size_t line = panel->line_of[entry.column];
        panel->spread[line] = entry.value;
        unmatched += line ? 0 : entry.value * entry.value;
    }
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        measures[k] = ((const Vec *)panel->unmatched)[k] + unmatched;
    for (size_t line = 1; line < panel->line_count; line++) {
        double value = panel->spread[line];
        panel->spread[line] = 0;
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++) {
            Vec difference = ((const Vec *)panel->lines[line])[k] - value;
            measures[k] += difference * difference;
        }
    }
    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        measures[k] /= -2;
}

static void add_vector(const ExactPanel *panel, const Expansion *expansion, size_t v,
                       double (*sums)[EXACT_ROWS])
{
    size_t row = expansion->rows ? expansion->rows[v] : v;
    Vec values[LINE_VECS];
    double norm = expansion->norm[row];
    measure_products(panel, expansion->x, row, norm, values);
    if (would_cancel(panel, norm) && cancels_visibly(panel, norm, largest_of(values)))
        measure_differences(panel, expansion->x, row, values);

    UNROLLED
    for (size_t k = 0; k < LINE_VECS; k++)
        values[k] = vec_curve(panel->curve.type, panel->curve, values[k]);
    for (size_t o = 0; o < expansion->outputs; o++) {
        double coef = expansion->coef[v * expansion->outputs + o];
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            ((UnalignedVec *)sums[o])[k] += coef * values[k];
    }
}

static void measure_only_row(const ExactPanel *panel, const Expansion *expansion, size_t first,
                             size_t count, double *measures)
{
    const double *norm = expansion->norm + first, *products = expansion->products + first;
    double share = curve_term(&panel->curve, 1), longest = 0;
#pragma omp simd reduction(max : longest)
    for (size_t v = 0; v < count; v++) {
        measures[v] = products[v] + share * (norm[v] + panel->norm[0]);
        longest = norm[v] > longest ? norm[v] : longest;
    }
    if (!would_cancel(panel, longest))
        return;
    for (size_t v = 0; v < count; v++) {
        if (cancels_visibly(panel, norm[v], measures[v])) {
            Vec line[LINE_VECS];
            measure_differences(panel, expansion->x, first + v, line);
            measures[v] = line[0][0];
        }
    }
}

/* With only one row, the vectors take the lanes instead. */
static void add_to_only_row(const ExactPanel *panel, const Expansion *expansion, size_t first,
                            size_t count, double (*sums)[EXACT_ROWS])
{
    _Alignas(Vec) double values[VECTORS_AT_ONCE] = {0};
    measure_only_row(panel, expansion, first, count, values);
    for (Vec *some = (Vec *)values; (double *)some < values + count; some++)
        *some = vec_curve(panel->curve.type, panel->curve, *some);
    for (size_t o = 0; o < expansion->outputs; o++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t v = 0; v < count; v++)
            sum += expansion->coef[(first + v) * expansion->outputs + o] * values[v];
        sums[o][0] += sum;
    }
}

void VARIANT(const ExactPanel *panel, const Expansion *expansion, size_t first, size_t end,
             double (*sums)[EXACT_ROWS])
{
    if (expansion->products)
        for (size_t v = first; v < end; v += VECTORS_AT_ONCE)
            add_to_only_row(panel, expansion, v,
                            end - v < VECTORS_AT_ONCE ? end - v : VECTORS_AT_ONCE, sums);
    else
        for (size_t v = first; v < end; v++)
            add_vector(panel, expansion, v, sums);
}
