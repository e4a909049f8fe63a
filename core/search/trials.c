/* Combines each point's folds into a trial, and chooses the best. */
#include "core/base/warning.h"
#include "core/search/search.h"

Trial search_trial(const Search *search, size_t point)
{
    const FoldTrial *folds = search->trials + point * search->spec->folds;
    Trial trial = {0};
    double sum = 0, weights = 0;
    for (const FoldTrial *fold = folds; fold < folds + search->spec->folds; fold++) {
        if (isfinite(fold->score)) {
            sum += fold->weight * fold->score;
            weights += fold->weight;
        }
        trial.seconds += fold->seconds;
        trial.pending |= !fold->ended;
        trial.error = trial.error.code ? trial.error : fold->error;
    }
    if (!trial.error.code && !trial.pending && !isfinite(sum / weights))
        trial.error = (TrialError){error_code(ERR_UNDEFINED_METRIC),
                                   "the metric is undefined on every fold: use fewer folds"};
    trial.score = trial.pending || trial.error.code ? NAN : sum / weights;
    return trial;
}

/* In a tie a point inside the grid wins, and then the earlier, whose model is the smoother. */
static bool beats(const JobSpec *spec, size_t point, double score, const Winner *best)
{
    double lead = METRICS[spec->metric].is_error ? best->score - score : score - best->score;
    if (fabs(lead) > 1e-12 * fabs(best->score))
        return lead > 0;
    return grid_edges(&spec->search, point, NULL) < grid_edges(&spec->search, best->point, NULL);
}

bool search_choose(const Search *search, Winner *winner, json_t *warnings, Fault *fault)
{
    const Grid *grid = &search->spec->search;
    const char *first_failure = "it did not run";
    *winner = (Winner){.score = NAN};
    for (size_t point = 0; point < grid_size(grid); point++) {
        Trial trial = search_trial(search, point);
        if (isnan(trial.score)) {
            if (!winner->failed++ && trial.error.code)
                first_failure = trial.error.detail;
        } else if (isnan(winner->score) || beats(search->spec, point, trial.score, winner)) {
            *winner = (Winner){point, trial.score, winner->failed};
        }
    }
    if (isnan(winner->score)) {
        fault_set(fault, ERR_NO_TRIAL_SUCCEEDED, "every trial failed; the first: %s",
                  first_failure);
        return fault_advise(fault, "The job's list of trials gives each one's error.");
    }
    grid_edges(grid, winner->point, warnings);
    if (winner->failed)
        warning_add(warnings, WARN_FAILED_TRIALS, "%zu of %zu trials failed; the first: %s",
                    winner->failed, grid_size(grid), first_failure);
    return true;
}
