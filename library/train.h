/* Runs a training job in the caller's process. */
#pragma once

#include "core/run/job_run.h"
#include "library/call.h"

/* Starts as {0}. */
typedef struct {
    JobSpec *spec;
    Dataset *rows;
    json_t *warnings;
    Workspace *workspace;
    JobTask task;
} LocalJob;

/* Sets the spec. `parameters` is a job without its dataset, which this adds. */
MUST_CHECK bool local_job_parse(LocalJob *job, json_t *parameters, Fault *fault);
/* Sets the rest, which makes the task ready to run. `arrays` is as for dataset_borrow(). */
MUST_CHECK bool local_job_prepare(LocalJob *job, const Dataset *arrays, Call *call);
/* Before the call ends. */
void local_job_clear(LocalJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LocalJob, local_job_clear)
