/* Shuffled folds flatter a model if its subject changes over time. So a table with dates is also
 * scored on its latest rows, by a model of the earlier ones. */
#pragma once

#include "core/train/fitted_svm.h"

/* Starts as {0}. */
typedef struct {
    size_t rows; /* 0 unless they were scored */
    double from; /* their earliest time */
    double score;
} LatestScore;

/* Whether the job is scored on rows of its dataset, which has times that it does not split by. */
bool scores_latest_rows(const JobSpec *spec, const Dataset *train);

/* It loads the workspace for the earlier rows. Training begins at `whole`, as in fold_run().
 * evaluate_at_boundary() explains `boundary`. */
MUST_CHECK bool latest_score(LatestScore *latest, JobRun *run, const FittedSvm *whole,
                             double boundary, Fault *fault);
/* Warns if it is much worse than the score on shuffled rows. */
void latest_compare(const LatestScore *latest, JobRun *run, double shuffled);
