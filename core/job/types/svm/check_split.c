/* Settles how a job splits its rows, and refuses a split that the dataset does not allow. */
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"

bool settle_split(JobSpec *spec, const Dataset *train, Fault *fault)
{
    if ((spec->split == SPLIT_GROUP && !train->group) ||
        (spec->split == SPLIT_TIME && !train->time)) {
        const char *kind = spec->split == SPLIT_GROUP ? "group" : "time";
        job_refuse(fault, ERR_UNSUITABLE_DATASET, "split", NULL, "the dataset has no %s column",
                   kind);
        return fault_advise(fault, "Name one: POST /v1/datasets?from=ID&%s=COLUMN.", kind);
    }
    bool by_group = splits_by_group(spec, train);
    if (by_group != splits_by_time(spec, train))
        spec->split = by_group ? SPLIT_GROUP : SPLIT_TIME;
    return true;
}

/* How many groups or times the holdout is expected to leave. It does leave those that the folds
 * need. */
static size_t outside_holdout(const JobSpec *spec, uint64_t count)
{
    if (count >= MOST_DISTINCT)
        return SIZE_MAX;
    return count - (spec->holdout > 0 ? (size_t)fmax(round(spec->holdout * (double)count), 1) : 0);
}

size_t folds_allowed(const JobSpec *spec, const Dataset *train, const Statistics *statistics)
{
    size_t most = SIZE_MAX;
    if (splits_by_group(spec, train))
        most = outside_holdout(spec, statistics->groups);
    if (splits_by_time(spec, train))
        most = MIN(most, MAX(outside_holdout(spec, statistics->times), 1) - 1);
    return most;
}

/* `spare` is how many more of them are needed than there are folds. */
static bool check_count(const JobSpec *spec, const char *column, const char *things, uint64_t count,
                        size_t spare, Fault *fault)
{
    size_t left = outside_holdout(spec, count);
    if (!left) {
        job_refuse(fault, ERR_TOO_FEW_ROWS, "holdout", NULL,
                   "a holdout of %g leaves no rows to train on, since the number of %s in \"%s\" "
                   "is %zu",
                   spec->holdout, things, column, (size_t)count);
    } else if (spec->folds && left < spec->folds + spare) {
        job_refuse(fault, ERR_TOO_FEW_ROWS, "folds", NULL,
                   "%zu folds need %zu %s, and \"%s\" has %zu%s", (size_t)spec->folds,
                   spec->folds + spare, things, column, left,
                   spec->holdout > 0 ? " outside the holdout" : "");
    } else if (job_calibration_folds(spec, 1) && left < 2) {
        job_refuse(fault, ERR_TOO_FEW_ROWS, "probability", NULL,
                   "probabilities need two %s at least, and \"%s\" has one", things, column);
    } else {
        return true;
    }
    return fault_advise(fault, "Ask for less, or ignore the column with \"split\": \"random\".");
}

bool check_split(const JobSpec *spec, const Dataset *train, const Statistics *statistics,
                 Fault *fault)
{
    return (!splits_by_group(spec, train) ||
            check_count(spec, train->group_name, "groups", statistics->groups, 0, fault)) &&
           (!splits_by_time(spec, train) ||
            check_count(spec, train->time_name, "different times", statistics->times, 1, fault));
}
