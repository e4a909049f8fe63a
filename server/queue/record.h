/* Records in the store what the scheduler decides. Each function is one transaction, and also
 * updates the task's job. */
#pragma once

#include "server/queue/scheduler.h"
#include "server/store/intake.h"

/* A chunk of the task's dataset or model in this role, which has `total` bytes. */
GBytes *task_read_input(Store *store, const Task *task, const char *role, uint64_t offset,
                        uint64_t *total, Fault *fault);

/* Returns the message that gives the task to the worker. */
json_t *record_lease(Store *store, const Task *task, const char *lease, const Worker *worker,
                     Fault *fault);
MUST_CHECK bool record_progress(Store *store, const Task *task, Fault *fault);
/* Replaces the task's last one with this sealed draft. The task already has its new saved_s. */
MUST_CHECK bool record_checkpoint(Store *store, const Task *task, const Draft *checkpoint,
                                  Fault *fault);
/* Adds the event "resumed", once for each lease. */
MUST_CHECK bool record_resumption(Store *store, const Task *task, double saved_s, Fault *fault);
MUST_CHECK bool record_requeue(Store *store, const Task *task, const Fault *why, Fault *fault);

/* If the task ends a round of parts, these two set `added` to the next round's tasks, as
 * store_job_tasks() gives them. Those exist only if the function succeeds. */

/* A part's failure is kept as its outcome. Any other ends the job. */
MUST_CHECK bool record_failure(Store *store, const Task *task, const Fault *why, json_t **added,
                               Fault *fault);

/* Commits the sealed model and output, the timing and the job's success together. */
MUST_CHECK bool record_result(Store *store, const Task *task, json_t *result, const Drafts *payload,
                              json_t **added, Fault *fault);
