/* The queue's record. Each function is one transaction, and also updates the task's job. */
#pragma once

#include "server/queue/scheduler.h"
#include "server/store/draft.h"

/* The ids of the jobs that have tasks, in order of submission. */
json_t *store_active_jobs(Store *store, Fault *fault);
/* {job, owner, file, priority, needs, tasks}. A search has thousands of tasks, so each is a bare
 * array: [seq, part, losses, refused_by, lease, worker, local]. */
json_t *store_job_tasks(Store *store, const char *job, Fault *fault);
/* The same, as part of a transaction. */
json_t *read_tasks(Db *db, const char *job);

/* A chunk of the task's "train", "test" or "model", which has `total` bytes. */
GBytes *store_read_input(Store *store, const Task *task, const char *role, uint64_t offset,
                         uint64_t *total, Fault *fault);

/* Returns the message that gives the task to the worker. */
json_t *store_lease_task(Store *store, const Task *task, const char *lease, const Worker *worker,
                         Fault *fault);
MUST_CHECK bool store_note_progress(Store *store, const Task *task, Fault *fault);
MUST_CHECK bool store_requeue_task(Store *store, const Task *task, const Fault *why, Fault *fault);
/* A part's failure is kept as its outcome. Any other ends the job. */
MUST_CHECK bool store_fail_task(Store *store, const Task *task, const Fault *why, Fault *fault);

/* The model or output, the timing and the job's success are committed together. `payload` is
 * sealed.
 */
MUST_CHECK bool store_task_result(Store *store, const Task *task, json_t *result,
                                  const Draft *payload, Fault *fault);
