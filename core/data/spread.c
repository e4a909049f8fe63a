#include "core/data/spread.h"

#include <float.h>
#include <math.h>

void spread_clear(Spread *spread)
{
    g_free(spread->range);
    *spread = (Spread){0};
}

/* Chan, Golub and LeVeque's update, which stays accurate when the mean dwarfs the deviations. */
static void merge_moments(Spread *spread, double count, double mean, double squares)
{
    if (count == 0)
        return;
    double share = count / (spread->count + count);
    double step = mean - spread->mean;
    spread->squares += squares + spread->count * share * step * step;
    spread->mean += share * step;
    spread->count += count;
}

static void add_moments(Spread *spread, const double *value, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t e = 0; e < count; e++)
        sum += value[e];
    double mean = sum / count;
    for (size_t e = 0; e < count; e++)
        squares += (value[e] - mean) * (value[e] - mean);
    merge_moments(spread, count, mean, squares);
}

static void cover_column(Spread *spread, uint32_t column)
{
    size_t columns = MIN(2 * (size_t)column + 1, SPREAD_COLUMNS);
    spread->range = g_renew(ColumnRange, spread->range, columns);
    while (spread->columns < columns)
        spread->range[spread->columns++] = (ColumnRange){INFINITY, -INFINITY, 0};
}

void spread_add(Spread *spread, const uint32_t *column, const double *value, size_t count)
{
    if (count)
        add_moments(spread, value, count);
    for (size_t e = 0; e < count && column[e] < SPREAD_COLUMNS; e++) {
        if (column[e] >= spread->columns)
            cover_column(spread, column[e]);
        ColumnRange *range = &spread->range[column[e]];
        range->least = MIN(range->least, value[e]);
        range->greatest = MAX(range->greatest, value[e]);
        range->filled++;
    }
}

static double width_with_zeros(const ColumnRange *range, uint64_t rows)
{
    if (range->filled < rows)
        return fmax(range->greatest, 0) - fmin(range->least, 0);
    return range->greatest - range->least;
}

/* fmin() turns an overflow, be it infinite or NaN, into the largest double. */
void spread_summarise(const Spread *spread, Summary *summary)
{
    double cells = (double)summary->rows * (double)summary->features;
    Spread all = *spread;
    merge_moments(&all, cells - spread->count, 0, 0);
    summary->variance = cells > 0 ? fmin(all.squares / cells, DBL_MAX) : 0;

    for (size_t c = 0; c < spread->columns; c++) {
        const ColumnRange *range = &spread->range[c];
        ColumnSpread column = {c, fmin(width_with_zeros(range, summary->rows), DBL_MAX)};
        if (column.range > summary->widest.range)
            summary->widest = column;
        bool narrower = summary->narrowest.range == 0 || column.range < summary->narrowest.range;
        if (narrower && column.range > 0 && 2 * range->filled > summary->rows)
            summary->narrowest = column;
    }
}
