/* Fits probabilities to scores from models that were trained without the scored rows. */
#pragma once

#include "core/train/fitted_svm.h"

/* A model's prob_a, prob_b and density_marks. */
typedef struct {
    double *a;
    double *b;
    double *density_marks;
} Calibration;

MUST_CHECK bool calibrate(JobRun *run, Calibration *calibration, Fault *fault);
/* One class is calibrated on its own training rows instead, as in LIBSVM. */
MUST_CHECK bool calibrate_one_class(JobRun *run, const FittedSvm *svm, Calibration *calibration,
                                    Fault *fault);
void calibration_clear(Calibration *calibration);
