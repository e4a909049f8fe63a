/* Predicts with a model. Beyond the answer itself, memory does not grow with the rows. */
#pragma once

#include "core/data/dataset.h"
#include "core/model/metrics.h"
#include "core/model/model.h"

/* Zeros ask for labels or targets alone, computed on the calling thread. */
typedef struct {
    Accel *accel; /* for large batches */
    bool decision_values;
    bool probabilities;        /* refused if the model has none */
    bool label_by_probability; /* with `probabilities`, LIBSVM's -b 1: the likeliest class wins */
    bool verdicts;             /* for a report */
    FitMonitor monitor;        /* asked between blocks of rows, with no progress to tell */
} PredictOptions;

typedef struct {
    size_t rows;
    double *y;           /* a target, or one of model->labels.value: for text, the class's index */
    double *decision;    /* [row * pairs + pair], if asked for */
    double *probability; /* [row * classes + class], if asked of a classifier */
    Verdict *verdicts;   /* for each row, if asked for; complete only with `metrics` */
    json_t *metrics;     /* NULL unless the rows have labels to compare with */
    json_t *warnings;    /* [{code, message}] */
} Prediction;

void prediction_clear(Prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_clear)

/* After a failure the prediction is all zeros. */
MUST_CHECK bool model_predict(const Model *model, const Dataset *rows,
                              const PredictOptions *options, Prediction *prediction, Fault *fault);

/* The same as {predictions, metrics, warnings, decision_values, pairs, probabilities,
 * laplace_scale}, without the members that do not apply. */
json_t *model_predict_json(const Model *model, const Dataset *rows, const PredictOptions *options,
                           Fault *fault);

/* Points `rows` at a table's rows as the model's table has them, matched by name. `matched` then
 * owns them. Other rows stay as they are. */
MUST_CHECK bool model_match_rows(const Model *model, const Dataset **rows, Dataset **matched,
                                 Fault *fault);

/* Refuses matched rows that do not fit a model of this shape, and appends to `warnings`. Of the
 * model it reads only the kernel, the table, `base`, `features`, `dense` and whether it was
 * imported. */
MUST_CHECK bool model_check_rows(const Model *model, const Dataset *rows, json_t *warnings,
                                 Fault *fault);

/* Refuses more decision values and probabilities than an answer may hold. */
MUST_CHECK bool predict_answer_fits(const Model *model, const Dataset *rows,
                                    const PredictOptions *options, Fault *fault);
