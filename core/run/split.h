/* How a job divides its rows into folds and a holdout. docs/validation.md states the rules. */
#pragma once

#include "core/run/row_set.h"

/* Starts as {0}. */
typedef struct {
    uint64_t seed;
    const double *time;     /* by row, if held-out rows must be later than training rows; or NULL */
    uint32_t *group;        /* by row, the first of the rows that it stays with; or NULL */
    bool groups_are_copies; /* and not the dataset's groups */
    size_t dataset_rows;
    size_t least_kept; /* the groups, or the different times, that a holdout leaves for the folds */

    /* Of the rows that the folds divide, which are those outside the holdout. */
    const RowSet *rows;
    size_t groups;
    size_t times; /* that differ */

    /* The latest assignment to folds, by position, since a job asks for each fold in turn. */
    uint32_t *fold;
    size_t folds;
} Split;

/* Whether a job follows the dataset's groups, and its times. */
bool splits_by_group(const JobSpec *spec, const Dataset *train);
bool splits_by_time(const JobSpec *spec, const Dataset *train);

/* Moves the job's holdout, if it has one, out of a set of all rows. The folds divide what is left
 * in `rows`, which must outlive the split. It refuses folds that the groups and times rule out. */
MUST_CHECK bool split_init(Split *split, RowSet *rows, RowSet *holdout, const JobSpec *spec,
                           const Dataset *train, Fault *fault);
void split_clear(Split *split);

/* A number below the dataset's rows, which is the same only for rows that stay together. */
static inline size_t split_group(const Split *split, size_t row)
{
    return split->group ? split->group[row] : row;
}

/* The earliest time is only trained on. */
static inline size_t split_most_folds(const Split *split)
{
    return split->time ? MIN(split->groups, split->times - 1) : split->groups;
}

/* The rows that fold `index` of `count` holds out, and those that it trains on. With times, some
 * rows are in neither. */
MUST_CHECK bool split_fold(Split *split, size_t index, size_t count, RowSet *held, RowSet *rest,
                           Fault *fault);
/* The same for the latest share of the rows, by a time that the folds need not follow. Either set
 * may be empty. */
MUST_CHECK bool split_latest(const Split *split, const double *time, double share, RowSet *held,
                             RowSet *rest, Fault *fault);
