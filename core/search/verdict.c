#include "core/search/verdict.h"

#include "core/base/warning.h"

static bool screens_loosely(const JobSpec *spec)
{
    bool loosely = false;
    for (size_t v = 0; v < job_variant_count(spec); v++)
        loosely |= job_variant(spec, v)->screening_tolerance > job_variant(spec, v)->tolerance;
    return loosely;
}

static TrialState state_of(const Search *search, const Trial *trial, const TrialTotals *totals)
{
    bool complete = totals->ended == (size_t)search->spec->folds;
    if (totals->error.code)
        return complete || !search->running ? TRIAL_FAILED : TRIAL_PENDING;
    if (complete && !screens_loosely(search->spec))
        return TRIAL_SUCCEEDED;
    if (search->running) /* a new leader may still bring it back */
        return TRIAL_PENDING;
    if (trial != search->leader)
        return TRIAL_SKIPPED;
    return search->confirmed ? TRIAL_SUCCEEDED : TRIAL_PENDING;
}

/* Some folds are easier than others, so the mean of a trial's own would mislead. */
static double estimate_of(const Search *search, const Trial *trial)
{
    if (!search->leader || !job_searches_adaptively(search->spec))
        return NAN;
    double best = trial_totals(search, search->leader).score, deficit = trial->standing.deficit;
    return METRICS[search->spec->metric].is_error ? best + deficit : best - deficit;
}

Verdict trial_verdict(const Search *search, const Trial *trial)
{
    TrialTotals totals = trial_totals(search, trial);
    Verdict verdict = {state_of(search, trial, &totals), NAN, NAN, totals.seconds, totals.error};
    if (verdict.state == TRIAL_SUCCEEDED)
        verdict.score = totals.score;
    else if (!totals.error.code)
        verdict.estimate = estimate_of(search, trial);
    return verdict;
}

size_t search_count(const Search *search, TrialState state)
{
    size_t count = 0;
    for (unsigned t = 0; t < search->trials->len; t++)
        count += trial_verdict(search, search->trials->pdata[t]).state == state;
    return count;
}

static const char *first_failure(const Search *search)
{
    for (unsigned t = 0; t < search->trials->len; t++) {
        TrialError error = trial_totals(search, search->trials->pdata[t]).error;
        if (error.code)
            return error.detail;
    }
    return "it did not run";
}

bool search_choose(const Search *search, json_t *warnings, Fault *fault)
{
    if (!search->leader) {
        fault_set(fault, ERR_NO_TRIAL_SUCCEEDED, "every trial failed; the first: %s",
                  first_failure(search));
        return fault_advise(fault, "The job's list of trials gives each one's error.");
    }
    search_edges(search, &search->leader->setting, warnings);
    size_t failed = search_count(search, TRIAL_FAILED);
    if (failed)
        warning_add(warnings, WARN_FAILED_TRIALS, "%zu of %u trials failed; the first: %s", failed,
                    search->trials->len, first_failure(search));
    return true;
}

void search_confirm(Search *search, const double *fold_scores)
{
    if (!screens_loosely(search->spec))
        return;
    for (int64_t fold = 0; fold < search->spec->folds; fold++)
        search->leader->folds[fold].score = fold_scores[fold];
    search->confirmed = true;
}
