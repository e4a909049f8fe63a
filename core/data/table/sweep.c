#include "core/data/table/sweep.h"

#include <math.h>

#define LEAST_CORRELATION 0.25
#define STANDARD_ERRORS 3
#define SORTED_TURNS 0.02    /* the share of steps that go back, where a sorted group ends */
#define SORTED_ROUGHNESS 0.4 /* that of sorted random numbers is 0.5, and that of a curve 0 */

Sweep *sweep_new(const CellCounts *counts)
{
    Sweep *sweep = g_new(Sweep, 1);
    sweep->least = counts->least;
    sweep->stride = MAX(SWEEP_RUN, floor((counts->greatest - counts->least) / SWEEP_RUNS) + 1);
    for (size_t s = 0; s < G_N_ELEMENTS(sweep->labels); s++)
        sweep->labels[s] = NAN;
    return sweep;
}

void sweep_add(Sweep *sweep, const char *cell, const Column *label, const char *label_cell)
{
    double value;
    if (!cell_number(cell, DECIMAL_POINT, &value))
        return;
    double run = floor((value - sweep->least) / sweep->stride);
    double place = value - sweep->least - run * sweep->stride;
    if (run < 0 || run >= SWEEP_RUNS || place < 0 || place >= SWEEP_RUN)
        return;
    double *kept = &sweep->labels[(size_t)run * SWEEP_RUN + (size_t)place];
    bool comma = label->counts.only_comma > label->counts.only_point;
    if (column_number(label, label_cell, comma ? DECIMAL_COMMA : DECIMAL_POINT, &value))
        *kept = fmax(*kept, value); /* so that the order of the rows does not matter */
}

/* The correlation of each number with the next. */
static double autocorrelation(const double *y, size_t count)
{
    double mean = 0, squares = 0, squared_steps = 0;
    for (size_t i = 0; i < count; i++)
        mean += y[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        squares += pow(y[i] - mean, 2);
        squared_steps += i ? pow(y[i] - y[i - 1], 2) : 0;
    }
    return 1 - squared_steps / (2 * squares);
}

/* Sorted classes mostly stay level. Sorted measurements go one way, by uneven steps. */
static bool looks_sorted(const double *y, size_t count)
{
    double rises = 0, falls = 0, roughness = 0, steps = (double)count - 2;
    for (size_t i = 2; i < count; i++) {
        double step = y[i] - y[i - 1], last = y[i - 1] - y[i - 2];
        rises += step > 0;
        falls += step < 0;
        roughness += step == 0 ? 1 : fabs(step - last) / (fabs(step) + fabs(last));
    }
    return 2 * (rises + falls) <= steps ||
           (MIN(rises, falls) <= SORTED_TURNS * steps && roughness > SORTED_ROUGHNESS * steps);
}

bool sweep_moves_label(const Sweep *sweep)
{
    double y[G_N_ELEMENTS(sweep->labels)];
    size_t count = 0;
    for (size_t s = 0; s < G_N_ELEMENTS(y); s++)
        if (!isnan(sweep->labels[s]))
            y[count++] = sweep->labels[s];
    return !looks_sorted(y, count) &&
           autocorrelation(y, count) > MAX(LEAST_CORRELATION, STANDARD_ERRORS / sqrt(count));
}
