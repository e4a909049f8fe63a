/* The queue's record. Each function is one transaction, and also updates the task's job. */
#pragma once

#include "server/queue/scheduler.h"
#include "server/store/store.h"

/* [{seq, job, owner, part, file, priority, needs, losses, refused_by, lease, worker, local}] */
json_t *store_tasks(Store *store, Fault *fault);
/* The same for one job, as part of a transaction. */
json_t *read_tasks(Db *db, const char *job);

/* Reads a chunk of the task's "train", "test" or "model" into a buffer of WIRE_CHUNK_BYTES. Returns
 * its size, or 0. */
size_t store_read_input(Store *store, const Task *task, const char *role, uint64_t offset,
                        void *out, uint64_t *total, Fault *fault);

/* Returns the message that gives the task to the worker. */
json_t *store_lease_task(Store *store, const Task *task, const char *lease, const Worker *worker,
                         Fault *fault);
MUST_CHECK bool store_note_progress(Store *store, const Task *task, Fault *fault);
MUST_CHECK bool store_requeue_task(Store *store, const Task *task, const Fault *why, Fault *fault);
/* A part's failure is kept as its outcome. Any other ends the job. */
MUST_CHECK bool store_fail_task(Store *store, const Task *task, const Fault *why, Fault *fault);

/* Both keep a message's payload as part of the task's model or output. A result completes it: that,
 * the timing and the job's success are then committed together. */
MUST_CHECK bool store_task_chunk(Store *store, const WireMessage *chunk, Fault *fault);
MUST_CHECK bool store_task_result(Store *store, const Task *task, const WireMessage *result,
                                  Fault *fault);
