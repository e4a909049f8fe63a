/* What is learnt by judging each row with a model that was trained without it. */
#pragma once

#include "core/job/session.h"

/* {folds, metric, score, scores, metrics} */
json_t *cross_validate(Session *session, Fault *fault);

/* A model's prob_a and prob_b. */
typedef struct {
    double *a;
    double *b;
} Calibration;

MUST_CHECK bool calibrate(Session *session, Calibration *calibration, Fault *fault);
void calibration_clear(Calibration *calibration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Calibration, calibration_clear)

/* {metric, score, metrics}. Warns if the model does no better than a constant on `which` rows. */
json_t *score_json(Session *session, json_t *metrics, const char *which);
