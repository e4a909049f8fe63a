#include "core/train/latest.h"

#include "core/base/warning.h"
#include "core/train/evaluate.h"

#define LATEST_SHARE 0.2
#define MUCH_WORSE 1.25 /* times the error, or the distance from a perfect score */

bool scores_latest_rows(const JobSpec *spec, const Dataset *train)
{
    return (spec->folds || spec->holdout > 0) && train->time && !splits_by_time(spec, train) &&
           spec->conventions != CONVENTIONS_LIBSVM;
}

bool latest_score(LatestScore *latest, JobRun *run, const FittedSvm *whole, double boundary,
                  Fault *fault)
{
    const double *time = run->train->time;
    g_auto(Fold) fold = {0};
    g_auto(FittedSvm) svm = {0};
    if (!split_latest(&run->split, time, LATEST_SHARE, &fold.held, &fold.rest, fault))
        return false;
    if (!fold.held.count || !fold_can_train(&fold, run))
        return true;
    run->done.total += job_function_count(run->spec, run->classes.count);
    if (!run_enter(run, "validating", fault) || !fold_load(&fold, run, fault) ||
        !fitted_svm_train(&svm, run, &fold.rest, whole, fault) ||
        !evaluate_at_boundary(run, &svm, &fold.held, &boundary, &latest->score, fault))
        return fault_prefix(fault, "scoring the latest rows");
    latest->rows = fold.held.count;
    latest->from = INFINITY;
    for (size_t i = 0; i < fold.held.count; i++)
        latest->from = fmin(latest->from, time[fold.held.rows[i]]);
    return true;
}

/* The fewer the rows, the more their score varies by chance. */
static bool is_much_worse(const MetricInfo *metric, const LatestScore *latest, double shuffled)
{
    double chance = 2 / sqrt((double)latest->rows);
    if (metric->is_error)
        return latest->score > MUCH_WORSE * (1 + 2 * chance) * shuffled;
    return 1 - latest->score > MUCH_WORSE * (1 - shuffled) && shuffled - latest->score > chance;
}

void latest_compare(const LatestScore *latest, JobRun *run, double shuffled)
{
    const MetricInfo *metric = &METRICS[run->spec->metric];
    if (latest->rows && is_much_worse(metric, latest, shuffled))
        warning_add(run->warnings, WARN_WORSE_ON_LATEST_ROWS,
                    "the %s is %.4g on shuffled rows, but only %.4g on the latest %zu by \"%s\": "
                    "if the model is to predict later rows, use the split \"time\"",
                    metric->name, shuffled, latest->score, latest->rows, run->train->time_name);
}
