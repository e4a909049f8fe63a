/* The rows on which a job's model may be compared with the live one. */
#pragma once

#include "core/run/job_run.h"

/* Starts as {0}. */
typedef struct {
    const Dataset *source; /* the test_dataset, or else the job's own */
    uint32_t *rows;  /* numbered as the source is once it has been matched to a model's columns */
    size_t count;    /* that the job's model does not train on */
    size_t common;   /* the first so many, which the live model has not trained on either */
    uint64_t *group; /* by that numbering: the same for a group's rows, or else for equal ones */
} UnseenRows;

/* NULL if the alias is new. A search's winner has a spec of its own, to which nothing is lent. */
static inline const Model *run_live_model(const JobRun *run)
{
    return run->task->spec->live_model;
}

/* Finds them among the job's holdout or test_dataset, by their content. It fails as
 * "no_unseen_rows" if none is common. The run's rows must be selected; it needs no device. */
MUST_CHECK bool unseen_rows_find(UnseenRows *unseen, const JobRun *run, Fault *fault);
void unseen_rows_clear(UnseenRows *unseen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UnseenRows, unseen_rows_clear)

/* The fault for rows that a model has all trained on. Both return false. */
bool refuse_seen_by_job(const JobSpec *spec, Fault *fault);
bool refuse_seen_by_live_model(const JobSpec *spec, Fault *fault);
