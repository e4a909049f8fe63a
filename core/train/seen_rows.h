/* A job's rows as the model of warm_start sees them, so that they can be compared with its own. */
#pragma once

#include "core/run/job_run.h"

/* Both by row of the dataset. Starts as {0}. */
typedef struct {
    uint64_t *hash;        /* after the model's preprocessing */
    uint32_t *fingerprint; /* before it; NULL unless the model keeps sums */
} SeenRows;

MUST_CHECK bool seen_rows_init(SeenRows *seen, const JobRun *run, Fault *fault);
void seen_rows_clear(SeenRows *seen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SeenRows, seen_rows_clear)

/* Values count as floats, since LIBSVM's model files round them. */
uint64_t prepared_row_hash(const AccelMatrix *x, size_t row);
