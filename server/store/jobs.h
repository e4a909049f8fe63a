/* Jobs and their events. The queue calls the functions that change a job's state. */
#pragma once

#include "core/job/needs.h"
#include "server/store/store.h"

/* A resolved job. */
typedef struct {
    const Account *account;
    const JobSpec *spec;

    json_t *plans; /* from job_plan(): one for each task of its first round */
    json_t *warnings;
    JobNeeds needs;
    const char *idempotency_key; /* or NULL */
    const char *request_hash;    /* with a key */
    char *live_model;            /* the id of spec->live_model, or NULL */
} NewJob;

static inline void new_job_clear(NewJob *job)
{
    g_free(job->live_model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NewJob, new_job_clear)

/* The ids of the jobs that have tasks, in order of submission. */
json_t *store_active_jobs(Store *store, Fault *fault);
/* {job, owner, file, priority, needs, tasks}. A search has thousands of tasks, so each is a bare
 * array: [seq, part, losses, refused_by, lease, worker, local]. */
json_t *store_job_tasks(Store *store, const char *job, Fault *fault);

/* Stores the job and its tasks, and returns those as store_job_tasks() does. */
json_t *store_add_job(Store *store, const char *id, const NewJob *job, Fault *fault);

/* Sets `id`, for g_free(), to the owner's job with the same key, or to NULL. It is a fault if that
 * job came from another request. */
MUST_CHECK bool store_replayed_job(Store *store, const NewJob *job, char **id, Fault *fault);

/* Its document as text, since it is polled far too often to parse and print. `live` may have a
 * progress or a waiting, to show if the job has not moved on meanwhile. */
GBytes *store_job_text(Store *store, const char *id, json_t *live, Fault *fault);
/* {spec, parts, fold_scores}, for search_trials_json(). */
json_t *store_job_parts(Store *store, const char *id, Fault *fault);
/* {queued, running, oldest_queued_s} */
json_t *store_job_counts(Store *store, Fault *fault);
json_t *store_events(Store *store, const char *id, Page page, Fault *fault);

MUST_CHECK bool store_cancel_job(Store *store, const char *id, Fault *fault);

/* Steps within a transaction, for the queue's record. Those with a `detail` take it. */

/* As store_job_tasks() gives them, from this part on. From 0, that is all. */
json_t *read_tasks(Db *db, const char *job, unsigned first_part);
void add_event(Db *db, const char *job, const char *type, json_t *detail);
/* Ends the job without a model. `detail` may have an error, and is also the event's. */
void abandon_job(Db *db, const char *job, const char *state, json_t *detail);
