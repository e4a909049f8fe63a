/* Runs resolved jobs on one device, one at a time. */
#pragma once

#include "core/job/spec.h"
#include "core/model/model.h"

typedef struct {
    const char *stage; /* as docs/training.md lists them: "training" */
    double gap;
    uint64_t iterations; /* in the whole job so far */
    uint64_t finished;   /* machines: one for each class pair of each fit */
    uint64_t total;
} JobProgress;

/* {stage, gap, iterations, finished, total} */
json_t *job_progress_json(const JobProgress *progress);

/* Called many times a second, by one thread at a time, which need not be the caller's. Returning
 * false ends the job with FAULT_CANCELLED. */
typedef struct {
    bool (*proceed)(void *context, const JobProgress *progress);
    void *context;
} JobMonitor;

typedef struct {
    GBytes *model;            /* for model_open() */
    GBytes *output;           /* CSV, from a job that makes no model */
    json_t *description;      /* what model_describe() says of it */
    json_t *result;           /* see docs/training.md */
    json_t *warnings;         /* [{code, message}], beyond those of job_spec_resolve() */
    AccelPrecision precision; /* float64 if any machine finished in it */
    double load_s;
    double train_s; /* all but the loading */
} JobOutcome;

void job_outcome_clear(JobOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobOutcome, job_outcome_clear)

/* Keeps the last job's rows on the device, for a next job with the same Dataset, kernel, scaling
 * and precision. */
typedef struct JobRunner JobRunner;

/* `accel` must outlive the runner. */
JobRunner *job_runner_new(Accel *accel);
/* Lets go of the last training set. Call it, or free the runner, before freeing that Dataset. */
void job_runner_forget(JobRunner *runner);
/* Lends the kmeans model that the next job names, or takes it back with NULL. */
void job_runner_lend(JobRunner *runner, const Model *centres);
void job_runner_free(JobRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobRunner, job_runner_free)

/* `spec` was resolved against these datasets, here or before it travelled as JSON. `test` and
 * `monitor` may be NULL. After a failure the outcome is all zeros. */
MUST_CHECK bool job_run(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                        const Dataset *test, const JobMonitor *monitor, JobOutcome *outcome,
                        Fault *fault);
