/* Landmarks that are not drawn from the rows. */
#pragma once

#include "core/run/job_run.h"

/* Leaves `landmarks` empty if they are to be drawn. */
MUST_CHECK bool qr_find_landmarks(Matrix *landmarks, JobRun *run, const QrShard *shard,
                                  Fault *fault);

/* The unit vectors of these columns. As landmarks of a linear kernel, they make A the rows. */
MUST_CHECK bool qr_unit_landmarks(Matrix *landmarks, size_t width, const uint32_t *columns,
                                  size_t count, Fault *fault);

/* Refuses the model that a resolved job names as "centres", or takes the job's rank from it. */
MUST_CHECK bool qr_check_centres(JobSpec *spec, const Dataset *train, Fault *fault);
