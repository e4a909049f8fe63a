/* Sums from a device that can round a few rows more finely than it has rounded them all. */
#pragma once

#include "core/solver/meter.h"
#include "core/solver/smo/dual.h"

/* Sets f[p] for each position p that is wanted, as host_sums() does. `doubt` becomes how far those
 * may be from the truth, by a sample. It is infinite if the host must compute them instead, because
 * they are few, or the device cannot make that doubt as small as `most_doubt`. */
MUST_CHECK bool finer_sums(Gram *gram, Meter *meter, const Dual *dual, const bool *wanted,
                           double most_doubt, double *f, double *doubt, Fault *fault);
