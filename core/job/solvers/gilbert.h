/* A job's side of the solver "gilbert": its options, its checks and its part of the result. */
#pragma once

#include "core/run/row_set.h"

/* Reads the "gilbert" object of a job whose other members have been read, settles the defaults,
 * and refuses what does not go together. */
MUST_CHECK bool gilbert_spec_read(JobSpec *spec, json_t *job, Fault *fault);
json_t *gilbert_spec_json(const GilbertOptions *options);

/* Refuses a fixed-point job whose largest machine does not fit on chip. */
MUST_CHECK bool gilbert_resolve(const JobSpec *spec, const Classes *classes, const Dataset *train,
                                Fault *fault);

/* Adds what is Gilbert's own to a job's result and warnings. */
void gilbert_report(const JobSpec *spec, const Fit *fits, size_t count, json_t *result,
                    json_t *warnings);
