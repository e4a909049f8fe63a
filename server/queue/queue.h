/* Joins the scheduler to the store and to the workers. Any thread may call anything here. */
#pragma once

#include "server/monitor/metrics.h"
#include "server/queue/scheduler.h"
#include "server/store/jobs.h"

typedef struct Queue Queue;

typedef struct {
    SchedulerRules rules;
    int64_t checkpoint_every; /* microseconds, for workers that have no setting of their own */
    const char *tcp_endpoint; /* for workers on other hosts, or NULL */
    const char *secret_key;   /* with an endpoint */
} QueueOptions;

/* Takes up the stored tasks, and listens for workers. */
Queue *queue_new(Store *store, Metrics *metrics, const QueueOptions *options, Fault *fault);
void queue_free(Queue *queue);
/* For workers on this host. */
const char *queue_endpoint(const Queue *queue);
/* With its actual port; or NULL. */
const char *queue_tcp_endpoint(const Queue *queue);

/* Leases nothing more, and lets every waiter go. */
void queue_close(Queue *queue);

/* Returns the job's id, for g_free(): that of an earlier job, if it has the same key. */
char *queue_submit(Queue *queue, const NewJob *job, Fault *fault);
MUST_CHECK bool queue_cancel(Queue *queue, const char *job, Fault *fault);

/* Returns true once the job has ended or the queue is closed, and false at the deadline, which is
 * by the monotonic clock. */
bool queue_wait(Queue *queue, const char *job, int64_t deadline);

/* The store's documents, with live progress, the time left and the reason for waiting. */
GBytes *queue_job(Queue *queue, const char *id, Fault *fault);
json_t *queue_jobs(Queue *queue, json_t *filters, Page page, Fault *fault);
/* The seconds that such a job would take once it had started. `details` may be NULL, and gets the
 * members `waiting`, `estimates` and `simulated` of a dry run. */
double queue_forecast(Queue *queue, const char *owner, const JobNeeds *needs, json_t *details);

/* workers.c. A worker's document names its job only to an account that may see the job. */

json_t *queue_worker(Queue *queue, const Account *account, const char *id, Fault *fault);
json_t *queue_workers(Queue *queue, const Account *account, Page page);
/* Takes the order: a message of type "stop", "drain" or "resume". */
MUST_CHECK bool queue_order_worker(Queue *queue, const char *id, json_t *order, Fault *fault);
/* Call it after deleting the key from the store. Its workers' tasks go back to the queue. */
void queue_revoke_key(Queue *queue, const char *public_key);
/* Call it before starting one of the server's own workers. A drain of its slot still holds. */
void queue_expect_worker(Queue *queue, const char *id, const char *slot);
bool queue_knows_worker(Queue *queue, const char *id);
/* Call it when the worker's process has ended. FAULT_CANCELLED costs its task no retry. */
void queue_worker_left(Queue *queue, const char *id, const Fault *why);
