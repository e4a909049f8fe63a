/* The sums f of some rows, computed afresh on the host's processor. */
#pragma once

#include "core/solver/meter.h"
#include "core/solver/smo/dual.h"

/* In float32 or float64. `wanted` and `f` are by position, and f holds zeros. `meter` counts the
 * work, and reports it. */
MUST_CHECK bool host_sums(Gram *gram, Meter *meter, const Dual *dual, AccelPrecision precision,
                          const bool *wanted, double *f, Fault *fault);
