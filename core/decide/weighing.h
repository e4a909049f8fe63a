/* All of a model's decision values in float64, on a device that has the entry `weigh`. */
#pragma once

#include "accel/loader.h"
#include "core/decide/evaluator.h"

/* Fills in values[row * pairs + pair]. They may differ from the evaluator's in their last digits,
 * but not in sign. Fails, without a reason, if the device cannot help or is found inexact. */
MUST_CHECK bool weigh_on_device(Accel *accel, const DecisionFunctions *functions,
                                const Evaluator *evaluator, const AccelMatrix *z, double *values);
