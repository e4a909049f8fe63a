/* Trains a job's model, with the validation, calibration and test that the job asks for. */
#pragma once

#include "core/train/calibrate.h"
#include "core/train/evaluate.h"
#include "core/train/importance.h"

/* Starts as {0}. */
typedef struct {
    FittedSvm svm;
    Trace trace; /* of its fit */
    Calibration calibration;
    uint32_t *fingerprints;
    float *sums;
    Model draft;   /* it borrows from those, and from the run */
    GBytes *model; /* the draft, packed */

    /* Each has a `source` only if it was made. */
    Evaluation validation;
    Evaluation test;
    Evaluation on_training_rows;

    Importance importance;
} Training;

/* The run's rows must be selected, and its job must not be a search. */
MUST_CHECK bool train_svm(Training *training, JobRun *run, Fault *fault);
void training_clear(Training *training);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Training, training_clear)
