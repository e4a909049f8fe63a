/* Predictions as JSON, a batch at a time. The answer has a list of predictions, and perhaps one of
 * decision values and one of probabilities, so each list is a part of its own. */
#pragma once

#include "core/predict/predictor.h"
#include "server/api/answer.h"

/* The most that a row takes in all parts together. */
size_t predict_json_row_bytes(const Model *model, const PredictOptions *options);
MUST_CHECK bool predict_json_begin(const Predictor *predictor, Answer *answer, Fault *fault);
/* Appends a computed batch. Any thread may call it. */
void predict_json_rows(const Predictor *predictor, const Batch *batch,
                       GString *const parts[ANSWER_PARTS]);
MUST_CHECK bool predict_json_end(const Predictor *predictor, Answer *answer, Fault *fault);
