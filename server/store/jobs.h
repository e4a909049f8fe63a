/* Jobs and their events. The queue calls the functions that change a job's state. */
#pragma once

#include "core/job/needs.h"
#include "server/store/store.h"

/* A resolved job. */
typedef struct {
    const JobSpec *spec;
    json_t *warnings;
    JobNeeds needs;
    const char *idempotency_key; /* or NULL */
    const char *request_hash;    /* with a key */
} NewJob;

/* Stores the job and its task, and returns the task's seq, or 0. */
int64_t store_add_job(Store *store, const char *id, const NewJob *job, Fault *fault);

/* Sets `id`, for g_free(), to the job that has this key, or to NULL. It is a fault if that job
 * came from another request. */
MUST_CHECK bool store_replayed_job(Store *store, const char *key, const char *request_hash,
                                   char **id, Fault *fault);

json_t *store_job(Store *store, const char *id, Fault *fault);
/* `state` may be NULL. */
json_t *store_jobs(Store *store, const char *state, Page page, Fault *fault);
json_t *store_events(Store *store, const char *id, Page page, Fault *fault);

MUST_CHECK bool store_cancel_job(Store *store, const char *id, Fault *fault);
/* Refused until the job has ended. */
MUST_CHECK bool store_delete_job(Store *store, const char *id, Fault *fault);

/* Parts of a transaction, for tasks.c. Both take `detail`. */
void add_event(Db *db, const char *job, const char *type, json_t *detail);
/* Ends the job without a model. `detail` may have an error, and is also the event's. */
void abandon_job(Db *db, const char *job, const char *state, json_t *detail);
