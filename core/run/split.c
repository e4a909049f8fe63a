#include "core/run/split.h"

#include "core/base/memory.h"
#include "core/job/refusal.h"
#include "core/run/copies.h"
#include "core/run/group_folds.h"
#include "core/run/holdout.h"
#include "core/run/periods.h"

bool splits_by_group(const JobSpec *spec, const Dataset *train)
{
    return train->group && (spec->split == SPLIT_AUTO || spec->split == SPLIT_GROUP);
}

bool splits_by_time(const JobSpec *spec, const Dataset *train)
{
    return train->time &&
           (spec->split == SPLIT_TIME || (spec->split == SPLIT_AUTO && !train->time_is_inferred));
}

static bool find_groups(Split *split, const JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (splits_by_group(spec, train))
        return (split->group = first_with_key(train->group, train->x.rows, fault));
    if (spec->split != SPLIT_AUTO || split->time)
        return true;
    bool found = find_copies(&split->group, train, split->rows, fault);
    split->groups_are_copies = split->group;
    return found;
}

static bool count_groups(Split *split, Fault *fault)
{
    const RowSet *rows = split->rows;
    split->groups = rows->count;
    if (!split->group)
        return true;
    g_autofree bool *seen = TRY_ZEROS(bool, split->dataset_rows, fault);
    for (size_t i = 0; seen && i < rows->count; i++) {
        split->groups -= seen[split->group[rows->rows[i]]];
        seen[split->group[rows->rows[i]]] = true;
    }
    return seen;
}

static bool hold_out(const Split *split, double share, RowSet *rows, RowSet *holdout, Fault *fault)
{
    g_auto(RowSet) all = *rows;
    *rows = (RowSet){0};
    g_autofree uint32_t *side = split->time ? mark_latest(split, &all, share, fault)
                                            : mark_holdout(split, &all, share, fault);
    if (!side || !row_set_split(&all, side, SIDE_HELD, holdout, rows, fault))
        return false;
    if (holdout->count && rows->count)
        return true;
    job_refuse(fault, ERR_TOO_FEW_ROWS, "holdout", NULL,
               "a holdout of %g would take %s, since the dataset has too few %s", share,
               holdout->count ? "every row" : "no rows",
               split->time                ? "different times"
               : split->groups_are_copies ? "different rows"
               : split->group             ? "groups"
                                          : "rows");
    return false;
}

/* The fewest that its probabilities can do with; or 0. */
static size_t least_calibration_folds(const Split *split, const JobSpec *spec)
{
    return job_calibration_folds(spec, split->time ? 1 : 2);
}

/* If the first fold can be made, so can the others. */
static bool check_folds(Split *split, size_t count, Fault *fault)
{
    g_auto(RowSet) held = {0}, rest = {0};
    return !count || split_fold(split, 0, count, &held, &rest, fault);
}

static bool check_all_folds(Split *split, const JobSpec *spec, Fault *fault)
{
    size_t calibrations = MAX(job_calibration_folds(spec, split_most_folds(split)),
                              least_calibration_folds(split, spec));
    if (!check_folds(split, spec->folds, fault))
        return false;
    if (check_folds(split, calibrations, fault))
        return true;
    fault_prefix(fault, "probabilities are fitted on folds");
    return job_blame(fault, "probability");
}

bool split_init(Split *split, RowSet *rows, RowSet *holdout, const JobSpec *spec,
                const Dataset *train, Fault *fault)
{
    *split =
        (Split){spec->seed, .dataset_rows = train->x.rows, .rows = rows, .groups = rows->count};
    if (!job_holds_rows_out(spec))
        return true;
    split->time = splits_by_time(spec, train) ? train->time : NULL;
    bool follows_columns = split->time || splits_by_group(spec, train);
    if (follows_columns)
        split->least_kept =
            MAX((size_t)spec->folds, least_calibration_folds(split, spec)) + (split->time != NULL);
    if (!find_groups(split, spec, train, fault) ||
        (spec->holdout > 0 && !hold_out(split, spec->holdout, rows, holdout, fault)) ||
        !count_groups(split, fault) || (split->time && !count_times(split, &split->times, fault)))
        return false;

    /* Nobody asked for duplicates to stay together, so they do not limit the folds. */
    if (split->groups_are_copies && split->groups < (size_t)MAX(spec->folds, 2)) {
        g_clear_pointer(&split->group, g_free);
        split->groups_are_copies = false;
        split->groups = rows->count;
    }
    return !follows_columns || check_all_folds(split, spec, fault);
}

void split_clear(Split *split)
{
    g_free(split->group);
    g_free(split->fold);
    *split = (Split){0};
}

static bool split_shuffled(Split *split, size_t index, size_t count, RowSet *held, RowSet *rest,
                           Fault *fault)
{
    if (!split->fold || split->folds != count) {
        g_free(split->fold);
        split->fold = split->group ? assign_groups(split, count, fault)
                                   : assign_folds(split->rows, count, split->seed, fault);
        split->folds = count;
    }
    return split->fold && row_set_split(split->rows, split->fold, index, held, rest, fault);
}

static bool split_period(Split *split, size_t index, size_t count, RowSet *held, RowSet *rest,
                         Fault *fault)
{
    g_autofree uint32_t *side = mark_period(split, index, count, fault);
    if (!side || !row_set_split(split->rows, side, SIDE_HELD, held, rest, fault))
        return false;
    if (rest->count)
        return true;
    job_refuse(fault, ERR_TOO_FEW_ROWS, "folds", NULL,
               "fold %zu has no earlier rows of another group to learn from", index + 1);
    return fault_advise(fault, "Use fewer folds, or the split \"time\" or \"group\" alone.");
}

static bool refuse_folds(const Split *split, size_t count, Fault *fault)
{
    if (count > split->groups)
        job_refuse(fault, ERR_TOO_FEW_ROWS, "folds", NULL,
                   "%zu folds need as many %s, and there are %zu to train on", count,
                   split->group ? "groups" : "rows", split->groups);
    else
        job_refuse(fault, ERR_TOO_FEW_ROWS, "folds", NULL,
                   "%zu folds need %zu different times, and there are %zu to train on", count,
                   count + 1, split->times);
    return fault_advise(fault, "Use fewer folds, or a smaller holdout.");
}

bool split_fold(Split *split, size_t index, size_t count, RowSet *held, RowSet *rest, Fault *fault)
{
    if (count > split_most_folds(split))
        return refuse_folds(split, count, fault);
    return (split->time ? split_period : split_shuffled)(split, index, count, held, rest, fault);
}

bool split_latest(const Split *split, const double *time, double share, RowSet *held, RowSet *rest,
                  Fault *fault)
{
    Split timed = {.time = time, .group = split->group, .dataset_rows = split->dataset_rows};
    g_autofree uint32_t *side = mark_latest(&timed, split->rows, share, fault);
    return side && row_set_split(split->rows, side, SIDE_HELD, held, rest, fault);
}
