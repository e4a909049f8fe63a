/* Fits probabilities to scores from models that were trained without the scored rows. */
#pragma once

#include "core/job/session.h"

/* A model's prob_a and prob_b. */
typedef struct {
    double *a;
    double *b;
} Calibration;

MUST_CHECK bool calibrate(Session *session, Calibration *calibration, Fault *fault);
void calibration_clear(Calibration *calibration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Calibration, calibration_clear)
