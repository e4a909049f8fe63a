/* What queue.c and workers.c (the API's side) and protocol.c (the workers' side) share. */
#pragma once

#include "server/queue/queue.h"
#include "server/queue/router.h"
#include "server/store/intake.h"

struct Queue {
    Store *store;
    Router *router;
    Metrics *metrics;
    char *tcp_endpoint;
    double checkpoint_every_s;
    Intake *intake; /* the router's thread owns it */

    /* Guards what follows, and is held across each write that changes a job's state, so that store
     * and scheduler always agree. It is taken before the database's lock, never after. */
    GMutex lock;
    Scheduler *scheduler;
    GCond job_ended;
    GHashTable *own_workers; /* by id, for drains.c */
    bool closed;
};

SchedulerPort protocol_port(Queue *queue);
RouterHandler protocol_handler(Queue *queue);
GHashTable *own_workers_new(void);

/* With the lock held. */

void queue_step(Queue *queue);
/* Schedules the tasks that a job has gained, unless they are NULL. */
void queue_take_round(Queue *queue, json_t *tasks);
/* Sends {type, lease}; `lease` may be NULL. */
void queue_tell(Queue *queue, GBytes *route, const char *type, const char *lease);
/* Remembers an order of the type "drain" or "resume", if the worker is one of the server's own. */
MUST_CHECK bool drain_record(Queue *queue, const char *id, const char *order, Fault *fault);
/* Drains a worker that has started in a drained slot. Returns the state that it counts as in. */
const char *drain_restore(Queue *queue, const char *id, GBytes *route, const char *state);

/* In checkpoints.c, with the lock held too. */

/* For a "checkpoint", or a chunk of one that the intake has refused with this fault. */
MUST_CHECK bool checkpoint_receive(Queue *queue, GBytes *route, Task *task,
                                   const WireMessage *message, bool refused, Fault *fault);
/* If the checkpoint cannot be read, the chunk is empty and the total 0. */
GBytes *checkpoint_chunk(Queue *queue, const Task *task, uint64_t offset, uint64_t *total);
/* For any message that may have the member `resumed`. */
void checkpoint_note_resumption(Queue *queue, Task *task, const WireMessage *message);
