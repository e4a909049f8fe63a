/* Compares a prediction with the rows' own labels. */
#pragma once

#include "core/model/predict.h"

/* The metrics, or NULL if there is nothing to compare. It completes the prediction's verdicts and
 * warnings, and takes its y to hold classes by index. */
json_t *prediction_score(const Model *model, const Dataset *rows, const Prediction *prediction);
