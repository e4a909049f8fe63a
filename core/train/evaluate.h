/* Scores a job's model. */
#pragma once

#include "core/train/calibrate.h"
#include "core/train/fitted_svm.h"
#include "core/model/metrics.h"

/* Starts as {0}. */
typedef struct {
    const char *source; /* as the report names it */
    Verdict *verdicts;
    size_t count;
    json_t *
        score; /* {metric, positive, score, baseline, metrics}; after folds, also {folds, scores} */
} Evaluation;

void evaluation_clear(Evaluation *evaluation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evaluation, evaluation_clear)

/* Each warns if the model does no better than a constant. */
MUST_CHECK bool evaluate_folds(Evaluation *evaluation, Session *session, Fault *fault);
MUST_CHECK bool evaluate_holdout(Evaluation *evaluation, Session *session, const Machines *machines,
                                 Fault *fault);
MUST_CHECK bool evaluate_dataset(Evaluation *evaluation, Session *session, GBytes *model,
                                 const Dataset *test, Fault *fault);
/* For a job with no other score: a sample of the rows that the model was trained on. */
MUST_CHECK bool evaluate_training_rows(Evaluation *evaluation, Session *session,
                                       const Machines *machines, Fault *fault);

/* The job's metric on these rows: a number, or null if it is undefined. NULL after a fault. */
json_t *evaluate_trial(Session *session, const Machines *machines, const Sample *held,
                       Fault *fault);

json_t *evaluation_report(Evaluation *evaluation, const Session *session,
                          const Calibration *calibration);
