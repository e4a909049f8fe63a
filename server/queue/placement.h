/* Which worker a task should go to. */
#pragma once

#include "server/queue/scheduler.h"

typedef struct {
    GPtrArray *connected; /* of Worker */
    GPtrArray *idle;      /* some of those */
    bool cpu_expected;
    bool complete; /* no other worker is likely to be on its way back */
} Fleet;

/* The best of the idle workers, or NULL if the task should wait. */
Worker *place_task(const Fleet *fleet, const Task *task);
/* Whether a worker that is connected or expected could take it, now or later. */
bool task_has_prospect(const Fleet *fleet, const Task *task);
/* {code, message}, for a task that place_task() leaves waiting. */
json_t *explain_wait(const Fleet *fleet, const Task *task);

/* The back end's bit in Task.refused_by, or 0 for an unknown name. */
unsigned backend_bit(const char *backend);
