#include "core/data/spread.h"

#include <float.h>
#include <math.h>

#include "accel/wide.h"
#include "core/data/unless_zero.h"

enum {
    LANES = 8,
    RUN = 256, /* columns of a dense row that are visited together */
};

/* Of a row's non-zeros, about the mean so far: unlike raw sums, these stay accurate when the mean
 * dwarfs the deviations. A column always adds to the same lane, so dense and sparse rows agree. */
typedef struct {
    double count[LANES], sum[LANES], squares[LANES];
} RowSums;

void spread_clear(Spread *spread)
{
    g_free(spread->least);
    g_free(spread->greatest);
    g_free(spread->filled);
}

static void cover_columns(Spread *spread, size_t wanted)
{
    if (wanted <= spread->columns || spread->columns == SPREAD_COLUMNS)
        return;
    size_t columns = MIN(divide_up(2 * wanted, LANES) * LANES, SPREAD_COLUMNS);
    spread->least = g_renew(double, spread->least, columns);
    spread->greatest = g_renew(double, spread->greatest, columns);
    spread->filled = g_renew(double, spread->filled, columns);
    for (; spread->columns < columns; spread->columns++) {
        spread->least[spread->columns] = INFINITY;
        spread->greatest[spread->columns] = -INFINITY;
        spread->filled[spread->columns] = 0;
    }
}

static RowSums add_entries(const Spread *spread, RowEntry entry)
{
    RowSums sums = {0};
    size_t count = 0;
    for (double mean = spread->mean; next_entry(&entry);) {
        size_t c = entry.column;
        count++;
        sums.sum[c % LANES] += entry.value - mean;
        sums.squares[c % LANES] += (entry.value - mean) * (entry.value - mean);
        if (c < SPREAD_COLUMNS) {
            spread->least[c] = MIN(spread->least[c], entry.value);
            spread->greatest[c] = MAX(spread->greatest[c], entry.value);
            spread->filled[c]++;
        }
    }
    sums.count[0] = (double)count;
    return sums;
}

SPECIALISED void add_run(const Spread *spread, size_t first, size_t count, const double *value,
                         RowSums *sums)
{
    double *least = spread->least + first, *greatest = spread->greatest + first;
    double *filled = spread->filled + first, mean = spread->mean;
    for (size_t start = 0; start < count; start += LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t c = start + lane;
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): all are written
            double is_filled = unless_zero(value[c], 1);
            double deviation = unless_zero(value[c], value[c] - mean);
            least[c] = MIN(least[c], value[c]);
            greatest[c] = MAX(greatest[c], value[c]);
            filled[c] += is_filled;
            sums->count[lane] += is_filled;
            sums->sum[lane] += deviation;
            sums->squares[lane] += deviation * deviation;
        }
    }
}

ALSO_WIDE static RowSums add_dense(const Spread *spread, const AccelMatrix *x, size_t row)
{
    RowSums sums = {0};
    for (size_t first = 0; first < x->columns; first += RUN) {
        double value[RUN];
        size_t count = MIN(RUN, divide_up(x->columns - first, LANES) * LANES);
        row_to_doubles(x, row, first, count, value);
        add_run(spread, first, count, value, &sums);
    }
    return sums;
}

static void add_row(Spread *spread, const AccelMatrix *x, size_t row)
{
    RowEntry first = row_entries(x, row);
    if (!next_entry(&first))
        return;
    if (spread->count == 0)
        spread->mean = first.value;
    RowSums sums = matrix_is_dense(x) && x->columns <= SPREAD_COLUMNS
                       ? add_dense(spread, x, row)
                       : add_entries(spread, row_entries(x, row));
    double sum = 0, squares = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        spread->count += sums.count[lane];
        sum += sums.sum[lane];
        squares += sums.squares[lane];
    }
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

static double width_with_zeros(const Spread *spread, size_t c, uint64_t rows)
{
    if (spread->filled[c] < (double)rows)
        return fmax(spread->greatest[c], 0) - fmin(spread->least[c], 0);
    return spread->greatest[c] - spread->least[c];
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
        ColumnSpread column = {c, fmin(width_with_zeros(spread, c, summary->rows), DBL_MAX)};
        if (column.range > summary->widest.range)
            summary->widest = column;
        bool narrower = summary->narrowest.range == 0 || column.range < summary->narrowest.range;
        if (narrower && column.range > 0 && (uint64_t)spread->filled[c] > summary->rows / sparsest)
            summary->narrowest = column;
    }
}
