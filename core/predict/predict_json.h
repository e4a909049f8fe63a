/* Predictions as JSON, a batch at a time. The answer has a list of predictions, and perhaps one of
 * decision values and one of probabilities, so each list is a part of its own. The parts, one after
 * another, are the answer. */
#pragma once

#include "core/base/pace.h"
#include "core/predict/predictor.h"

#define PREDICT_JSON_PARTS 3

/* The most that a row takes in all parts together. */
size_t predict_json_row_bytes(const Model *model, const PredictOptions *options);
/* `model` is what the answer calls it. */
void predict_json_begin(const Predictor *predictor, const char *model, GString *const parts[]);
/* Appends a computed batch. Any thread may call it. */
void predict_json_rows(const Predictor *predictor, const Batch *batch, GString *const parts[]);
/* There may be much to add, so `flush` gets its chances to empty the parts. */
MUST_CHECK bool predict_json_end(const Predictor *predictor, GString *const parts[],
                                 const Pace *flush, Fault *fault);
