/* Finds the earlier model's support vectors among a job's rows, by their values. So the rows may
 * have been appended, sorted or thinned since, and the model's own dataset is not needed. */
#pragma once

#include "core/train/seen_rows.h"

#define NO_VECTOR UINT32_MAX

/* For each position in the run's rows, the vector that equals it and has its class, or NO_VECTOR.
 * No vector is given twice. `earlier` has the model's class for each of the run's. For g_free(). */
uint32_t *vectors_among_rows(const JobRun *run, const SeenRows *seen, const size_t *earlier,
                             Fault *fault);
