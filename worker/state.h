/* What agent.c (the loop and the server's orders) and supervise.c (the executor) share. */
#pragma once

#include "worker/child.h"
#include "worker/fetch.h"
#include "worker/saver.h"

/* Times are by the monotonic clock. */
typedef struct {
    const WorkerOptions *options;
    char *id;
    int signals;
    SharedFiles files;
    bool files_stale; /* they hold what an ended lease left */
    Link link;
    int64_t status_due;
    json_t *cached; /* NULL without a cache */

    Child executor;         /* none while quarantined */
    json_t *device;         /* once an executor has described it */
    json_t *rates;          /* as the executor last gave them, or NULL */
    unsigned failed_starts; /* executors in a row that died before they were ready */
    json_t *quarantine;     /* the error that caused it, or NULL */

    int64_t backoff; /* the pause after a failure, which grows with each in a row */
    int64_t backoff_until;
    int64_t drain_by; /* or 0 */
    int64_t leave_by; /* once it has been told to stop; or 0 */
    bool leaving;     /* now */
    int64_t started_at;
    int64_t busy_time; /* under earlier leases */

    /* A lease's task is first fetched, then makes progress, then is reported. */
    char *lease;
    int64_t leased_at;
    json_t *task;
    Fetch fetch;
    json_t *progress;
    json_t *resumed; /* what the task found in its checkpoint, or NULL */
    Saver saver;
    Report report;
} Agent;

/* Stops the task, and reports this instead of its outcome. */
void fail_task(Agent *agent, const Fault *why);

/* Ends the executor. The message's `error` says why. */
void quarantine(Agent *agent, const json_t *message);

MUST_CHECK bool start_executor(Agent *agent, Fault *fault);
/* Takes what the executor has said, and replaces it if need be. */
MUST_CHECK bool supervise_executor(Agent *agent, Fault *fault);
