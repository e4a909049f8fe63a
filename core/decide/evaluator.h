/* Decision values in float64, on the host. */
#pragma once

#include "accel/matrix.h"
#include "core/base/fault.h"
#include "core/decide/functions.h"

typedef struct Evaluator Evaluator;

/* The arrays in `functions` must outlive the Evaluator. */
MUST_CHECK Evaluator *evaluator_new(const DecisionFunctions *functions, Fault *fault);
void evaluator_free(Evaluator *evaluator);
/* The vectors' values that are not zero. */
size_t evaluator_entries(const Evaluator *evaluator);

/* Fills in values[row * pairs + pair] for the listed rows of z, or for the first `count` if
 * `listed` is NULL. Any threads may call it at once. */
MUST_CHECK bool evaluator_run(const Evaluator *evaluator, unsigned threads, const AccelMatrix *z,
                              const uint32_t *listed, size_t count, double *values, Fault *fault);

/* For vectors with so many entries. False if weights stand in for them, or the kernel is
 * precomputed. */
bool evaluator_sums_kernels(const DecisionFunctions *functions, size_t entries);

/* What deciding some rows takes, roughly, on one thread. */
typedef struct {
    double row_work;  /* multiply-adds for each row */
    size_t row_step;  /* so many rows take no longer than one */
    size_t memory;    /* beyond the rows and their values */
    bool uses_device; /* which has to take in the vectors anew for every call */
} DecisionCost;

/* As decider_memory() and decider_cost(). */
size_t evaluator_memory(const DecisionFunctions *functions, size_t entries);
DecisionCost evaluator_cost(const DecisionFunctions *functions, size_t rows, size_t width);
