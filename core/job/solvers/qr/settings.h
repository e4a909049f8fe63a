#pragma once

#include "core/job/spec.h"

/* Settles the default rank, and refuses a model that would be too large. */
MUST_CHECK bool qr_settle(JobSpec *spec, size_t rows, size_t features, size_t classes,
                          Fault *fault);
