/* Joins the scheduler to the store and to the workers. Any thread may call anything here. */
#pragma once

#include "server/queue/scheduler.h"
#include "server/store/jobs.h"

typedef struct Queue Queue;

/* Takes up the stored tasks, and listens for workers. */
Queue *queue_new(Store *store, const SchedulerRules *rules, Fault *fault);
void queue_free(Queue *queue);
const char *queue_endpoint(const Queue *queue);

/* Leases nothing more, and lets every waiter go. */
void queue_close(Queue *queue);

/* Returns the job's id, for g_free(): that of an earlier job, if it has the same key. */
char *queue_submit(Queue *queue, const NewJob *job, Fault *fault);
MUST_CHECK bool queue_cancel(Queue *queue, const char *job, Fault *fault);

/* Returns true once the job has ended or the queue is closed, and false at the deadline, which is
 * by the monotonic clock. */
bool queue_wait(Queue *queue, const char *job, int64_t deadline);

/* The store's documents, with live progress and the reason for waiting. */
json_t *queue_job(Queue *queue, const char *id, Fault *fault);
json_t *queue_jobs(Queue *queue, const char *state, Page page, Fault *fault);
/* Why such a job would wait, or JSON null. */
json_t *queue_forecast(Queue *queue, const JobNeeds *needs);

json_t *queue_worker(Queue *queue, const char *id, Fault *fault);
json_t *queue_workers(Queue *queue, Page page);
MUST_CHECK bool queue_stop_worker(Queue *queue, const char *id, Fault *fault);
bool queue_knows_worker(Queue *queue, const char *id);
/* For one who has seen the worker's process end. FAULT_CANCELLED costs its task no retry. */
void queue_worker_left(Queue *queue, const char *id, const Fault *why);
