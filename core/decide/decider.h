/* Evaluates a trained model's decision functions on new rows. */
#pragma once

#include "accel/loader.h"
#include "accel/sizes.h"
#include "core/base/fault.h"

#define MATRIX_ENTRY_BYTES (sizeof(uint32_t) + sizeof(double))

/* One-against-one functions in LIBSVM's layout. Pairs run (0,1), (0,2) ... (1,2) ...; pair (i,j)
 * weighs class i's vectors by their coefficient j - 1 and class j's by their coefficient i.
 * A regression or one-class model has two classes, and may leave the second empty. */
typedef struct {
    AccelKernel kernel;
    AccelMatrix vectors; /* grouped by class; precomputed: only the serial number, in column 0 */
    size_t classes;
    const uint64_t *class_start; /* classes + 1 */
    const double *coef;          /* classes - 1 for each vector, vector by vector */
    const double *rho;           /* one for each pair */
} DecisionFunctions;

static inline size_t class_pairs(size_t classes)
{
    return classes * (classes - 1) / 2;
}

/* The number of the pair of two different classes, in either order. */
static inline size_t pair_index(size_t one, size_t other, size_t classes)
{
    size_t first = smaller(one, other), second = larger(one, other);
    return class_pairs(classes) - class_pairs(classes - first) + second - first - 1;
}

typedef enum {
    DECIDE_VALUES, /* in float64 */
    DECIDE_SIGNS,  /* faster: a value may be rounded, but has the sign of the float64 one */
} DecisionNeed;

typedef struct Decider Decider;

/* The arrays in `functions` must outlive the Decider. */
MUST_CHECK Decider *decider_new(const DecisionFunctions *functions, Fault *fault);
void decider_free(Decider *decider);

/* values[row * pairs + pair]. Any threads may call it at once. A few rows are computed on the
 * calling thread, and so are all if `accel` is NULL; a batch goes to the device. */
MUST_CHECK bool decider_run(const Decider *decider, Accel *accel, const AccelMatrix *rows,
                            DecisionNeed need, double *values, Fault *fault);

/* The most that a Decider comes to hold, for vectors with so many entries. Of the functions it
 * reads only the kernel and the counts. */
size_t decider_memory(const DecisionFunctions *functions, size_t entries);

/* What a call of decider_run() with a device takes, roughly, on one thread. */
typedef struct {
    double row_work;  /* multiply-adds for each row */
    size_t row_step;  /* so many rows take no longer than one */
    size_t memory;    /* beyond the rows and their values */
    bool uses_device; /* which has to take in the vectors anew for every call */
} DecisionCost;

/* For so many rows, of about `width` entries each. */
DecisionCost decider_cost(const DecisionFunctions *functions, DecisionNeed need, size_t rows,
                          size_t width);
