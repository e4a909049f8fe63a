/* The range, mean and variance of one column, whose zeros are left out and whose missing cells are
 * NaN. It takes two passes, because sums of squares cancel when a column has a large offset. Each
 * row counts by its share of the rows' weight. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts as {0}. */
typedef struct {
    size_t entries;
    size_t missing;
    double entry_share;
    double missing_share;
    double least;
    double greatest;
    double mean;   /* of the cells that are not missing */
    double spread; /* the variance over the squared range, which cannot overflow */
} Moments;

static inline double moments_range(const Moments *moments)
{
    return moments->greatest - moments->least;
}

/* The first pass. */
static inline void moments_add(Moments *moments, double value, double share)
{
    if (isnan(value)) {
        moments->missing++;
        moments->missing_share += share;
        return;
    }
    moments->least = moments->entries ? MIN(moments->least, value) : value;
    moments->greatest = moments->entries ? MAX(moments->greatest, value) : value;
    moments->entries++;
    moments->entry_share += share;
    moments->mean += share * value;
}

/* The second pass. A missing cell counts as the mean. */
static inline void moments_add_spread(Moments *moments, double value, double share)
{
    double range = moments_range(moments);
    double distance = range > 0 && !isnan(value) ? (value - moments->mean) / range : 0;
    moments->spread += share * distance * distance;
}

/* Ends the first pass over so many rows: those that gave no cell hold zeros. */
static inline void moments_add_zeros(Moments *moments, size_t rows)
{
    double present = 1 - moments->missing_share;
    bool zeros = moments->entries + moments->missing < rows;
    if (zeros) {
        moments->least = MIN(moments->least, 0);
        moments->greatest = MAX(moments->greatest, 0);
    }
    /* Rounding must not make a constant column vary: scaling would blow the difference up. */
    double mean = present > 0 ? moments->mean / present : 0;
    moments->mean = CLAMP(mean, moments->least, moments->greatest);
    if (zeros)
        moments_add_spread(moments, 0, MAX(present - moments->entry_share, 0));
}

static inline double moments_deviation(const Moments *moments)
{
    return sqrt(moments->spread) * moments_range(moments);
}

/* Where a column's values lie. It is stored in datasets and in models. */
typedef struct {
    uint64_t column;
    double least;
    double greatest;
    double mean;
} ColumnRange;
