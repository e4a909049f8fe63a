#pragma once

#include "core/predict/batch_plan.h"
#include "server/api/api.h"

/* Predicts on the pool's threads, and replies in the format that the request accepts. */
MUST_CHECK bool reply_prediction(Api *api, Request *request, const Model *model,
                                 const Dataset *rows, const PredictOptions *options, Fault *fault);
