/* Shares out the budget's values among the problems under SMO. Each gets a store, in common with
 * others that have much the same rows, and room for its working set's block. A new plan starts
 * with no value computed, and changes no result. */
#pragma once

#include "accel/gpu/smo.h"

/* Makes a plan, unless the last one still holds. */
MUST_CHECK bool plan_values(AccelDevice *device, AccelError *error);

/* As AccelSmo's `batch_size`. */
size_t plan_batch_size(AccelDevice *device, size_t rows, size_t halves);
