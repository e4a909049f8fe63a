/* Decides whether a job's model should take the place of the live one. The server moves the alias.
 * docs/production.md gives the rules. */
#pragma once

#include "core/promote/unseen.h"
#include "core/train/training.h"

/* Refuses parameters that do not go with `promote`, and sets its defaults. For any job. */
MUST_CHECK bool promotion_check(JobSpec *spec, Fault *fault);

/* The rest are for a job with `promote`. */

/* Refuses a live model that does another task than the resolved job. It reads no rows. */
MUST_CHECK bool promotion_check_live_model(const JobSpec *spec, const Dataset *train,
                                           json_t *warnings, Fault *fault);

/* Adds the member "promotion" to the job's result. */
MUST_CHECK bool promotion_decide(json_t *result, JobRun *run, const Training *training,
                                 const UnseenRows *unseen, Fault *fault);
