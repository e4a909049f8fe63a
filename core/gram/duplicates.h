/* Finds identical rows, which can train as one and share a prediction. */
#pragma once

#include "accel/accel.h"
#include "core/base/fault.h"

/* For each row, the first that is identical to it, for free(). `norm` has the rows' squared norms.
 */
MUST_CHECK uint32_t *find_first_copies(const AccelMatrix *x, const double *norm, unsigned threads,
                                       Fault *fault);
