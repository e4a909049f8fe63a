/* Decides which worker runs which task, and what becomes of a task whose attempt ends badly.
 *
 * It is a state machine without threads, sockets, database or clock: time is an argument, in
 * microseconds, and all effects go through a port. A change takes effect here only once the port
 * has recorded it, so a scheduler rebuilt from that record carries on where this one stopped. */
#pragma once

#include "core/job/needs.h"
#include "core/wire/values.h"

#define MAX_RETRIES 3
#define MAX_UNSTORED 5

/* The host's audit disagreed with a device that then passed its self-test. Either the device is
 * faulty or the job's numbers are beyond the arithmetic, and only another device can tell which. */
typedef struct {
    char worker[64];
    char backend[sizeof(Device){0}.backend];
} Dispute;

typedef struct {
    int64_t seq;
    char *job;
    char *owner;
    unsigned part; /* from 1. A job's task 0 starts when all its parts have ended */
    char *file;    /* of its dataset */
    int64_t priority;
    JobNeeds needs;
    unsigned losses;     /* attempts that ended with their worker or device, and without progress */
    unsigned refused_by; /* 1 << Backend, for each that tried and found itself unsuited */
    char *lease;         /* NULL while it waits */
    char *holder;        /* the worker that has the lease, or last had one */
    double saved_s;      /* the most work that a checkpoint has held */
    bool progressed;     /* this attempt has raised that */

    /* Not recorded. */

    int64_t expires_at;
    int64_t queued_at;
    int64_t leased_at;
    json_t *progress;
    int64_t progress_noted_at;
    double resumed_s;  /* the work that this attempt found in the checkpoint */
    unsigned unstored; /* pieces of this attempt's result that could not be recorded */
    unsigned index;    /* among its job's tasks */
    Dispute *dispute;  /* or NULL */
} Task;

typedef struct {
    char *id;
    Device device;
    DeviceRates rates;
    bool local;
    bool idle;    /* according to its last heartbeat */
    bool resting; /* draining or quarantined: it takes no task */
    bool quarantined;
    char *key;      /* the public one that it connects with, or NULL on this host */
    json_t *cached; /* an array of dataset files that it has, or NULL for all */
    char *lease;    /* the last that it was given or found holding; it may have ended */
    json_t *about;  /* for the API */
    GBytes *route;  /* for the port */

    int64_t seq; /* in order of arrival */
    int64_t heard_at;
    int64_t ready_at; /* when it last said that it was idle or had a lease */
    json_t *order;    /* to enter quarantine, until it has: the answer to each of its heartbeats */
    bool gone;        /* kept a while, so that a late message cannot bring it back */
} Worker;

/* Each function returns false or NULL if it could not record the change. */
typedef struct {
    void *context;
    /* Sends the task, and returns the new lease's token, for g_free(). */
    char *(*lease)(void *context, const Task *task, const Worker *worker);
    /* The task still has its lease, and already its new losses and refused_by. */
    bool (*requeue)(void *context, const Task *task, const Fault *why);
    /* Ends the task for good, and with task 0 the job. */
    bool (*fail)(void *context, const Task *task, const Fault *why);
} SchedulerPort;

typedef struct {
    int64_t lease_timeout; /* also how long a worker may be silent */
    bool cpu_expected;     /* the server keeps a CPU worker running */
} SchedulerRules;

typedef struct Scheduler Scheduler;

Scheduler *scheduler_new(const SchedulerRules *rules, const SchedulerPort *port, int64_t now);
void scheduler_free(Scheduler *scheduler);

/* Ends what has expired and leases what can run. Call it after any of the events below, and
 * several times within a lease timeout. */
void scheduler_step(Scheduler *scheduler, int64_t now);

/* Events. */

/* Copies a recorded task. Jobs come in order of submission, each with its first parts before its
 * task 0, and may gain parts until that starts. If it has a lease, the holder has one timeout to
 * show itself. */
void scheduler_add(Scheduler *scheduler, const Task *recorded, int64_t now);
/* The task's result has been recorded. */
void scheduler_complete(Scheduler *scheduler, Task *task);
/* Call it before that, with the time that the task took and its worker's corrected rates. */
void scheduler_learn(Scheduler *scheduler, const Task *task, double seconds,
                     const DeviceRates *rates);
/* A checkpoint that holds so much work has been recorded. */
void scheduler_checkpoint_saved(Task *task, double saved_s);
/* The job's end has been recorded. */
void scheduler_remove_job(Scheduler *scheduler, const char *job);
/* The attempt is over. The fault's kind decides between failing, retrying and rerouting. */
void scheduler_attempt_failed(Scheduler *scheduler, Task *task, const Fault *why, int64_t now);
/* A piece of the result could not be recorded. The worker sends it again for as long as the disk is
 * full; MAX_UNSTORED other failures end the attempt. */
void scheduler_result_unstored(Scheduler *scheduler, Task *task, const Fault *why, int64_t now);

/* A heartbeat. Copies the members from `id` to `route`, and renews the lease if it is live. */
void scheduler_hear(Scheduler *scheduler, const Worker *status, int64_t now);
/* Its leases end as scheduler_attempt_failed() ends them. */
void scheduler_worker_left(Scheduler *scheduler, const char *id, const Fault *why, int64_t now);

/* Questions. An answer is valid until the next event, and is NULL if there is none. */

Task *scheduler_leased(const Scheduler *scheduler, const char *lease);
const GPtrArray *scheduler_job_tasks(const Scheduler *scheduler, const char *job);
const Worker *scheduler_worker(const Scheduler *scheduler, const char *id);
/* The connected workers, newest first. Unreference the array. */
GPtrArray *scheduler_workers(const Scheduler *scheduler);
/* {code, message, position}: why the task, which need not have been added, cannot start now. */
json_t *scheduler_why_waiting(const Scheduler *scheduler, const Task *task);
/* How long a job that has not been added would take once it had started. Returns the seconds on the
 * back end that it would go to. `details` may be NULL, and gets `estimates` and `simulated`. */
double scheduler_estimate(const Scheduler *scheduler, const Task *task, json_t *details);
/* The seconds that a job is likely to go on for, or NAN if none of its tasks is running. */
double scheduler_time_left(const Scheduler *scheduler, const char *job, int64_t now);
