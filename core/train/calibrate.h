/* Fits probabilities to scores from models that were trained without the scored rows. */
#pragma once

#include "core/train/folds.h"

/* A model's prob_a, prob_b and density_marks. */
typedef struct {
    double *a;
    double *b;
    double *density_marks;
} Calibration;

/* Held-out scores, grouped by class as the run's rows are. Each fold adds its own. */
typedef struct {
    const JobRun *run;
    size_t count;
    size_t *filled; /* by class */
    double *value;  /* [slot * rows + position]: decision values, or a regression's residuals */
    double *weight;
} HeldScores;

MUST_CHECK bool held_scores_init(HeldScores *scores, const JobRun *run, Fault *fault);
RowVisitor held_scores_recorder(HeldScores *scores);
void held_scores_clear(HeldScores *scores);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeldScores, held_scores_clear)

/* It trains folds of its own, unless a cross-validation has recorded the scores. */
MUST_CHECK bool calibrate(JobRun *run, const FittedSvm *svm, HeldScores *scores,
                          Calibration *calibration, Fault *fault);
/* One class is calibrated on its own training rows instead, as in LIBSVM. */
MUST_CHECK bool calibrate_one_class(JobRun *run, const FittedSvm *svm, Calibration *calibration,
                                    Fault *fault);
void calibration_clear(Calibration *calibration);
