/* Predicts with a model, into arrays. predictor.h gives the same a batch at a time. */
#pragma once

#include "core/data/dataset.h"
#include "core/evaluate/scorecard.h"
#include "core/model/model.h"

/* Zeros ask for labels or targets alone, computed on the calling thread. */
typedef struct {
    Accel *accel; /* for large batches */
    bool decision_values;
    bool probabilities;        /* refused if the model has none */
    bool label_by_probability; /* with `probabilities`, LIBSVM's -b 1: the likeliest class wins */
    FitMonitor monitor;        /* asked before each batch, with no progress to tell */
} PredictOptions;

typedef struct {
    size_t rows;
    double *y;           /* a target, or one of model->labels.value: for text, the class's index */
    double *decision;    /* [row * pairs + pair], if asked for */
    double *probability; /* [row * classes + class], if asked of a model with classes */
    json_t *metrics;     /* NULL unless the rows have labels to compare with */
    json_t *warnings;    /* [{code, message}] */
} Prediction;

void prediction_clear(Prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_clear)

/* The prediction needs clearing even after a failure. */
MUST_CHECK bool model_predict(const Model *model, const Dataset *rows,
                              const PredictOptions *options, Prediction *prediction, Fault *fault);
