/* The sums f of some rows, computed afresh on the host's processor. */
#pragma once

#include "core/solver/meter.h"
#include "core/solver/smo/dual.h"

/* `wanted` and `f` are by position, and f holds zeros. `meter` counts the work, and reports it. */
typedef bool HostSums(Gram *gram, Meter *meter, const Dual *dual, const bool *wanted, double *f,
                      Fault *fault);

MUST_CHECK HostSums sums_in_float32;
MUST_CHECK HostSums sums_in_float64;
