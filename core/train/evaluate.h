/* Scores a job's model. */
#pragma once

#include "core/train/folds.h"

/* Starts as {0}. */
typedef struct {
    const char *source;  /* as the report names it; NULL until it is complete */
    bool only_for_score; /* no other figure will be read */
    ScoredRow *scored;
    size_t count;
    Scorecard *card;
    double score; /* these three are in the job's metric */
    double baseline;
    double *fold_scores; /* NULL unless it is a cross-validation */
} Evaluation;

void evaluation_clear(Evaluation *evaluation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evaluation, evaluation_clear)

/* Each warns if the model does no better than a constant. `also`, unless it is NULL, visits the
 * folds' rows too. */
MUST_CHECK bool evaluate_folds(Evaluation *evaluation, JobRun *run, const FittedSvm *svm,
                               const RowVisitor *also, Fault *fault);
MUST_CHECK bool evaluate_holdout(Evaluation *evaluation, JobRun *run, const FittedSvm *svm,
                                 Fault *fault);
MUST_CHECK bool evaluate_dataset(Evaluation *evaluation, JobRun *run, GBytes *model,
                                 const Dataset *test, Fault *fault);
/* For a job with no other score: a sample of the rows that the model was trained on. */
MUST_CHECK bool evaluate_training_rows(Evaluation *evaluation, JobRun *run, const FittedSvm *svm,
                                       Fault *fault);

/* The job's metric on these rows, which is not finite if it is undefined. */
MUST_CHECK bool evaluate_trial(JobRun *run, const FittedSvm *svm, const RowSet *held, double *score,
                               Fault *fault);
