#include "core/analytics/distribution.h"

#include "core/solver/top.h"

#include <math.h>

enum {
    FETCH_AHEAD = 32
};

static const unsigned PERCENTS[PROFILE_QUANTILES] = {1, 5, 25, 50, 75, 95, 99};
const char *const PROFILE_QUANTILE_NAMES[PROFILE_QUANTILES] = {"p01", "p05", "p25", "p50",
                                                               "p75", "p95", "p99"};

/* Where the run of values equal to that at `first` ends. */
static size_t end_of_ties(const SortedColumn *sorted, size_t first)
{
    size_t end = first + 1;
    while (end < sorted->entries && sorted->value[end] == sorted->value[first])
        end++;
    return end;
}

/* Counting the zeros. */
static double value_at(const SortedColumn *sorted, size_t position)
{
    if (position < sorted->negatives)
        return sorted->value[position];
    return position < sorted->negatives + sorted->zeros ? 0
                                                        : sorted->value[position - sorted->zeros];
}

static size_t entries_below(const SortedColumn *sorted, double limit)
{
    size_t low = 0, high = sorted->entries;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sorted->value[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SortedColumn sorted_column(const Transposed *transposed, size_t column, const double *value,
                           const uint32_t *place)
{
    SortedColumn sorted = {column, column_entries(transposed, column),
                           .zeros = column_zeros(transposed, column), .value = value,
                           .place = place};
    sorted.negatives = entries_below(&sorted, 0);
    return sorted;
}

/* `part` of `parts` of the way. Halving first keeps the widest range from overflowing. */
static double between(double low, double high, double part, double parts)
{
    double half = (high / 2 - low / 2) / parts * part;
    return isfinite(high - low) ? low + (high - low) / parts * part : low + half + half;
}

static double quantile(const SortedColumn *sorted, unsigned percent)
{
    size_t count = sorted->entries + sorted->zeros;
    if (count == 0)
        return NAN;
    size_t position = (count - 1) * percent / 100, rest = (count - 1) * percent % 100;
    return between(value_at(sorted, position), value_at(sorted, position + (rest > 0)),
                   (double)rest, 100);
}

double histogram_edge(const ColumnProfile *column, size_t bin)
{
    const AccelMoments *moments = &column->moments;
    return bin == column->bins ? moments->max
                               : between(moments->min, moments->max, (double)bin, column->bins);
}

static void fill_histogram(const SortedColumn *sorted, ColumnProfile *profile)
{
    size_t above = sorted->entries + sorted->zeros;
    profile->bins = profile->distinct > 1 ? PROFILE_BINS : profile->distinct;
    for (size_t bin = profile->bins; bin-- > 0;) {
        double edge = histogram_edge(profile, bin);
        size_t below = entries_below(sorted, edge) + (edge > 0 ? sorted->zeros : 0);
        profile->bin_rows[bin] = above - below;
        above = below;
    }
}

static void list_categories(const SortedColumn *sorted, ColumnProfile *profile)
{
    Top commonest = TOP(PROFILE_BINS);
    if (sorted->zeros)
        top_offer(&commonest, (double)sorted->zeros, 0);
    for (size_t first = 0, end; first < sorted->entries; first = end) {
        end = end_of_ties(sorted, first);
        top_offer(&commonest, (double)(end - first), (size_t)sorted->value[first]);
    }
    for (; profile->bins < commonest.count; profile->bins++) {
        profile->bin_rows[profile->bins] = (uint32_t)commonest.at[profile->bins].score;
        profile->bin_category[profile->bins] = commonest.at[profile->bins].item;
    }
}

/* The rank that `ties` values share when `below` come before them, less the mean of all `count`. */
static double shared_rank(size_t below, size_t ties, size_t count)
{
    return (double)((int64_t)(2 * below + ties) - (int64_t)count) / 2;
}

static void rank_entries(const SortedColumn *sorted, double *rank, ColumnProfile *profile)
{
    size_t count = sorted->entries + sorted->zeros, distinct = sorted->zeros > 0;
    double zero_rank = shared_rank(sorted->negatives, sorted->zeros, count);
    double squares = zero_rank * zero_rank * (double)sorted->zeros;
    for (size_t first = 0, end; first < sorted->entries; first = end, distinct++) {
        end = end_of_ties(sorted, first);
        size_t below = first + (first < sorted->negatives ? 0 : sorted->zeros);
        double shared = shared_rank(below, end - first, count);
        for (size_t e = first; e < end; e++) {
            if (e + FETCH_AHEAD < sorted->entries)
                __builtin_prefetch(&rank[sorted->place[e + FETCH_AHEAD]], 1);
            rank[sorted->place[e]] = shared;
            squares += shared * shared;
        }
    }
    profile->distinct = distinct;
    profile->zero_rank = zero_rank;
    profile->rank_squares = squares;
}

void describe_column(Transposed *transposed, const SortedColumn *sorted, AccelMoments entries,
                     ColumnProfile *profile)
{
    profile->missing = column_missing(transposed, sorted->column);
    profile->nonzeros = sorted->entries;
    profile->moments = moments_merge(entries, (AccelMoments){.count = (double)sorted->zeros});
    rank_entries(sorted, transposed->rank + transposed->start[sorted->column], profile);
    for (size_t q = 0; q < PROFILE_QUANTILES; q++)
        profile->quantile[q] = quantile(sorted, PERCENTS[q]);
    if (profile->is_category)
        list_categories(sorted, profile);
    else
        fill_histogram(sorted, profile);
}

/* Separation asks how often a row has the class of another row with its value. A number that no
 * other row has looks to its neighbour in order; any other lone row agrees only by chance. */

/* How many of a group's rows would agree with another of them, picked at random. Takes the tally of
 * its classes, and clears it. */
static double agreement_of_tally(const RowClasses *classes, uint32_t *tally, double chance)
{
    double rows = 0, pairs = 0;
    for (size_t c = 0; c < classes->count; c++) {
        rows += tally[c];
        pairs += tally[c] * (tally[c] - 1.0);
        tally[c] = 0;
    }
    return rows > 1 ? pairs / (rows - 1) : rows * chance;
}

static double agreement_of_entries(const SortedColumn *sorted, const uint32_t *row,
                                   const uint32_t *class, bool is_category, double chance,
                                   uint32_t *tally)
{
    double agreement = 0;
    for (size_t first = 0, end; first < sorted->entries; first = end) {
        end = end_of_ties(sorted, first);
        if (end - first > 1) {
            double pairs = 0;
            for (size_t e = first; e < end; e++)
                pairs += 2.0 * tally[class[row[sorted->place[e]]]]++;
            for (size_t e = first; e < end; e++)
                tally[class[row[sorted->place[e]]]] = 0;
            agreement += pairs / (double)(end - first - 1);
        } else if (is_category || sorted->entries == 1) {
            agreement += chance;
        } else {
            size_t neighbour = end < sorted->entries ? end : first - 1;
            agreement += class[row[sorted->place[first]]] == class[row[sorted->place[neighbour]]];
        }
    }
    return agreement;
}

static void add_to_tally(const RowClasses *classes, const uint32_t *rows, size_t count, int step,
                         uint32_t *tally)
{
    for (size_t r = 0; r < count; r++)
        tally[classes->of_row[rows[r]]] += step;
}

static void tally_all(const RowClasses *classes, uint32_t *tally)
{
    for (size_t c = 0; c < classes->count; c++)
        tally[c] = classes->sizes[c];
}

double class_separation(const Transposed *transposed, const SortedColumn *sorted, bool is_category,
                        const RowClasses *classes, uint32_t *tally)
{
    const uint32_t *entry_row = transposed->row + transposed->start[sorted->column];
    const uint32_t *missing_row =
        transposed->missing_row + transposed->missing_start[sorted->column];
    size_t missing = column_missing(transposed, sorted->column);
    double rows = (double)transposed->rows;

    tally_all(classes, tally);
    double chance = agreement_of_tally(classes, tally, 1) / rows;
    double agreement =
        agreement_of_entries(sorted, entry_row, classes->of_row, is_category, chance, tally);

    add_to_tally(classes, missing_row, missing, 1, tally);
    agreement += agreement_of_tally(classes, tally, chance);

    tally_all(classes, tally); /* the zeros are the rows that are left */
    add_to_tally(classes, entry_row, sorted->entries, -1, tally);
    add_to_tally(classes, missing_row, missing, -1, tally);
    agreement += agreement_of_tally(classes, tally, chance);
    return chance < 1 ? fmax(0, (agreement / rows - chance) / (1 - chance)) : NAN;
}
