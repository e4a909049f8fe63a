/* What a worker is given to run, and what comes of it. */
#pragma once

#include "core/base/sink.h"
#include "core/job/spec.h"

typedef struct {
    const char *stage; /* as docs/training.md lists them: "training" */
    double gap;
    uint64_t iterations; /* in the whole job so far */
    uint64_t finished;   /* two-class models: one for each class pair of each fit */
    uint64_t total;
} JobProgress;

/* Called many times a second, by one thread at a time, which need not be the caller's. Returning
 * false ends the job with FAULT_CANCELLED. `proceed` may be NULL. */
typedef struct {
    bool (*proceed)(void *context, const JobProgress *progress);
    void *context;
} JobMonitor;

typedef struct Checkpoint Checkpoint;

typedef struct {
    const JobSpec *spec; /* resolved against these datasets, here or before it travelled as JSON */
    const Dataset *train;
    const Dataset *test; /* or NULL */
    JobMonitor monitor;
    Checkpoint *checkpoint;    /* or NULL: see core/train/checkpoint.h */
    bool skips_training_score; /* which a job with no other score otherwise gets */
    bool skips_fingerprints;   /* which only `promote` reads */
    Sink output;               /* for the CSV of a job that makes no model */

    /* A search may be run whole, or as parts and a last task: see core/search/part.h. */
    size_t part;          /* from 1; or 0 */
    json_t *part_results; /* only for the last task */
} JobTask;

typedef struct {
    GBytes *model;            /* for model_open() */
    json_t *description;      /* what model_describe() says of it */
    json_t *result;           /* see docs/training.md */
    json_t *warnings;         /* [{code, message}], beyond those of job_spec_resolve() */
    AccelPrecision precision; /* float64 if any fit finished in it */
    double load_s;
    double train_s; /* all but the loading */
} JobOutcome;

void job_outcome_clear(JobOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobOutcome, job_outcome_clear)

/* {stage, gap, iterations, finished, total} */
json_t *job_progress_json(const JobProgress *progress);
