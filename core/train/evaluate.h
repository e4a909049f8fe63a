/* Scores a job's model. */
#pragma once

#include "core/evaluate/assessment.h"
#include "core/predict/scored_rows.h"
#include "core/train/folds.h"

/* Starts as {0}. */
typedef struct {
    const char *source;  /* as the report names it; NULL until it is complete */
    bool only_for_score; /* no other figure will be read */
    ScoredRows scored;   /* in the labels' own unit, and predicted under the job's threshold */
    double boundary;     /* that a cross-validation found for that threshold: see boundary.h */
    Assessment *assessment;
    Estimate estimate; /* these three are in the job's metric */
    double baseline;
    double *fold_scores; /* NULL unless it is a cross-validation */
} Evaluation;

void evaluation_clear(Evaluation *evaluation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evaluation, evaluation_clear)

/* Makes room for so many rows, and a visitor that records them. Set `scored.count` to 0 to begin
 * again. */
MUST_CHECK bool evaluation_begin(Evaluation *evaluation, const JobRun *run, size_t rows,
                                 RowVisitor *recorder, Fault *fault);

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
/* The same, where a job with a threshold has it at this decision value. If that is NAN, it is found
 * from the rows, as for a trial. */
MUST_CHECK bool evaluate_at_boundary(JobRun *run, const FittedSvm *svm, const RowSet *held,
                                     double *boundary, double *score, Fault *fault);

/* Any model's answers for labelled rows, beside the truth as this job sees it. `warnings` may be
 * NULL. */
MUST_CHECK bool score_dataset(ScoredRows *scored, JobRun *run, const Model *model,
                              const Dataset *rows, bool exact_values, json_t *warnings,
                              Fault *fault);
