/* A matrix and a kernel function, made ready for a device. One Gram serves every fit over those
 * rows (class pairs, folds, later jobs), from any thread. */
#pragma once

#include "accel/loader.h"
#include "core/base/fault.h"

typedef enum {
    PRECISION_AUTO, /* float32 where its rounding is harmless, else float64 */
    PRECISION_FLOAT32,
    PRECISION_FLOAT64,
} Precision;

typedef struct Gram Gram;

/* `accel` and the matrix's arrays must outlive the Gram. Column numbers may be huge. */
MUST_CHECK Gram *gram_new(Accel *accel, const AccelMatrix *x, const AccelKernel *kernel,
                          Precision precision, Fault *fault);
/* Takes another kernel function and keeps the rows on the device, where that gives the same
 * results as a new Gram. Otherwise it returns false, and the Gram must be freed. No fit may be
 * running. */
MUST_CHECK bool gram_change_kernel(Gram *gram, const AccelKernel *kernel);
void gram_free(Gram *gram);
