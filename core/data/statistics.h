/* What a job's defaults need to know of a dataset's rows. It is gathered once and stored in the
 * dataset's file, so that a submission reads no rows. A row of weight 2 counts as two rows, and one
 * of weight 0 is absent. */
#pragma once

#include "core/data/dataset.h"
#include "core/data/leaks.h"
#include "core/data/moments.h"
#include "core/data/text_statistics.h"

#define MOST_DISTINCT (1 << 16)

typedef struct {
    double label; /* as it stands in y */
    uint64_t rows;
    uint64_t first_row;
    double weight;
} ClassTally;

/* In memory it is followed by a ClassTally for each class, by the ranges, and by a TextStatistics
 * for each text feature. */
typedef struct {
    uint64_t rows;
    double weight;
    double label_deviation;
    double trimmed_deviation; /* the same without outliers, such as a mistyped price */

    /* The features that a kernel sees, where each of a table's categories is one, and the variance
     * of all their cells: as they are, standardised, and mapped to the range 0 to 1. */
    uint64_t width;
    double plain_variance;
    double standard_variance;
    double minmax_variance;

    Leaks leaks;
    uint64_t range_count;

    /* The rest are zeros for a file of a version before 4. */
    uint64_t groups, times;   /* how many differ, up to MOST_DISTINCT */
    double log_deviation;     /* of the labels' logarithms */
    uint64_t row_without_log; /* the first whose label is not above 0, from 1; or 0 */
    double label_without_log;
} Statistics;

/* Owned by the dataset. One that is in memory, or in a file of version 1, reads its rows for the
 * first call. */
const Statistics *dataset_statistics(const Dataset *dataset, Fault *fault);

/* In the order of the dataset's classes. */
static inline const ClassTally *statistics_classes(const Statistics *statistics)
{
    return (const ClassTally *)(statistics + 1);
}

/* Of a table's numbers, or of the columns that most rows of a matrix fill, by ascending column. */
static inline const ColumnRange *statistics_ranges(const Statistics *statistics,
                                                   const Dataset *dataset)
{
    return (const ColumnRange *)(statistics_classes(statistics) + dataset->class_count);
}

static inline const TextStatistics *statistics_texts(const Statistics *statistics,
                                                     const Dataset *dataset)
{
    return (const TextStatistics *)(statistics_ranges(statistics, dataset) +
                                    statistics->range_count);
}

/* The bytes of a Statistics and what follows it. Memory does not grow with the rows. */
GBytes *statistics_gather(const Dataset *dataset, Fault *fault);
/* The same from those of a file of version 2 or 3. */
GBytes *statistics_upgrade(GBytes *old);
