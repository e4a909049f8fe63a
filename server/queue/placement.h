/* Which worker a task should go to. */
#pragma once

#include "server/queue/forecast.h"

typedef struct {
    GPtrArray *connected; /* of Worker */
    GPtrArray *idle;      /* some of those */
    double *wait_s;       /* for each that is connected and busy, until it is free; else INFINITY */
    const Experience *experience;
    bool cpu_expected;
    double cpu_wait_s; /* for that worker, if it is not connected */
    bool complete;     /* no other worker is likely to be on its way back */
    bool passed_over;  /* a task has preferred waiting to an idle worker */
} Fleet;

/* The idle worker that would finish the task soonest, or NULL if the task should wait. It stands
 * for `alike` tasks. Those that wait add to the wait for the workers that they are likely to get.
 */
Worker *place_task(Fleet *fleet, const Task *task, size_t alike);
/* Implements scheduler_estimate(). */
double estimate_job(const Fleet *fleet, const Task *task, json_t *details);
/* Whether a worker that is connected or expected could take it, now or later. */
bool task_has_prospect(const Fleet *fleet, const Task *task);
/* {code, message, idle}, for a task that place_task() leaves waiting. */
json_t *explain_wait(const Fleet *fleet, const Task *task);

/* The back end's bit in Task.refused_by, or 0 for an unknown name. */
unsigned backend_bit(const char *backend);
