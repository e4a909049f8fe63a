#include "core/data/spread.h"

#include <float.h>
#include <math.h>

void spread_clear(Spread *spread)
{
    g_free(spread->range);
}

static void cover_columns(Spread *spread, size_t wanted)
{
    if (wanted <= spread->columns || spread->columns == SPREAD_COLUMNS)
        return;
    size_t columns = MIN(2 * wanted, SPREAD_COLUMNS);
    spread->range = g_renew(NonzeroRange, spread->range, columns);
    while (spread->columns < columns)
        spread->range[spread->columns++] = (NonzeroRange){INFINITY, -INFINITY, 0};
}

SPECIALISED void add_row(Spread *spread, const AccelMatrix *x, size_t row)
{
    RowEntry entry = row_entries(x, row), first = entry;
    if (!next_entry(&first))
        return;
    if (spread->count == 0)
        spread->mean = first.value;

    /* Unlike raw sums, sums about the mean so far stay accurate when it dwarfs the deviations. */
    double mean = spread->mean, sum = 0, squares = 0;
    NonzeroRange *ranges = spread->range;
    size_t count = 0;
    for (; next_entry(&entry); count++) {
        sum += entry.value - mean;
        squares += (entry.value - mean) * (entry.value - mean);
        if (entry.column < SPREAD_COLUMNS) {
            NonzeroRange *range = &ranges[entry.column];
            range->least = MIN(range->least, entry.value);
            range->greatest = MAX(range->greatest, entry.value);
            range->filled++;
        }
    }
    spread->count += (double)count;
    double step = sum / spread->count;
    spread->mean += step;
    spread->squares += squares - sum * step;
}

void spread_add(Spread *spread, const AccelMatrix *x)
{
    cover_columns(spread, x->columns);
    for (size_t row = 0; row < x->rows; row++)
        add_row(spread, x, row);
}

static double width_with_zeros(const NonzeroRange *range, uint64_t rows)
{
    if (range->filled < rows)
        return fmax(range->greatest, 0) - fmin(range->least, 0);
    return range->greatest - range->least;
}

/* fmin() turns an overflow, be it infinite or NaN, into the largest double. */
void spread_summarise(const Spread *spread, Summary *summary)
{
    double cells = (double)summary->rows * (double)summary->features;
    if (cells > 0) {
        double zeros = cells - spread->count;
        double gap = zeros * spread->mean * spread->mean * (spread->count / cells);
        summary->variance = fmax(0, fmin((spread->squares + gap) / cells, DBL_MAX));
    }

    /* Sparse columns cannot be the narrowest: among many columns, such a one is a rare word or a
     * pixel at the edge. Among a few, a rare flag is a real feature, so the bar is lower. */
    uint64_t sparsest = summary->features <= FEW_FEATURES ? 20 : 2;
    for (size_t c = 0; c < spread->columns; c++) {
        const NonzeroRange *range = &spread->range[c];
        ColumnSpread column = {c, fmin(width_with_zeros(range, summary->rows), DBL_MAX)};
        if (column.range > summary->widest.range)
            summary->widest = column;
        bool narrower = summary->narrowest.range == 0 || column.range < summary->narrowest.range;
        if (narrower && column.range > 0 && range->filled > summary->rows / sparsest)
            summary->narrowest = column;
    }
}
