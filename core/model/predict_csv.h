/* Predictions as a table that a spreadsheet can open safely. */
#pragma once

#include "core/model/predict.h"

/* A header, then a row for each of the dataset's, in order: its id if it has one, the prediction,
 * and whatever the options ask for. `prediction`, unless NULL, receives the metrics and warnings.
 */
GBytes *model_predict_csv(const Model *model, const Dataset *rows, const PredictOptions *options,
                          Prediction *prediction, Fault *fault);
