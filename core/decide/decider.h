/* Evaluates a trained model's decision functions on new rows. */
#pragma once

#include "accel/loader.h"
#include "core/decide/evaluator.h"

typedef enum {
    DECIDE_VALUES, /* in float64 */
    DECIDE_SIGNS,  /* faster: a value may be rounded, but has the sign of the float64 one */
    DECIDE_WINNER, /* fastest: the values are rough, but elect the class that float64 would */
} DecisionNeed;

typedef struct Decider Decider;

/* The arrays in `functions` must outlive the Decider. */
MUST_CHECK Decider *decider_new(const DecisionFunctions *functions, Fault *fault);
void decider_free(Decider *decider);

/* values[row * pairs + pair]. Any threads may call it at once. A few rows are computed on the
 * calling thread, and so are all if `accel` is NULL; a batch may use the device. */
MUST_CHECK bool decider_run(const Decider *decider, Accel *accel, const AccelMatrix *rows,
                            DecisionNeed need, double *values, Fault *fault);

/* The most that a Decider comes to hold, for vectors with so many entries. Of the functions it
 * reads only the kernel and the counts. */
size_t decider_memory(const DecisionFunctions *functions, size_t entries);

/* Of decider_run() with a device, for so many rows of about `width` entries each. */
DecisionCost decider_cost(const DecisionFunctions *functions, DecisionNeed need, size_t rows,
                          size_t width);
