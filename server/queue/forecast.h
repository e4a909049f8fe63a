/* How long tasks will take. That follows from their work and a worker's rates, and from how long a
 * task with the same work took: the same job, or another part of the same search. */
#pragma once

#include "server/queue/scheduler.h"

#define LESSONS 1024

/* Starts as {0}. A lesson replaces any other that has its place. */
typedef struct {
    struct {
        uint64_t kind;
        double factor; /* the time that such tasks took, over what their work suggested */
    } lessons[LESSONS];
} Experience;

double forecast_task(const Experience *experience, const Task *task, const DeviceRates *rates);
void forecast_learn(Experience *experience, const Task *task, const DeviceRates *rates,
                    double actual_s);

/* For a task that has a lease. */
double forecast_time_left(const Experience *experience, const Task *task, const DeviceRates *rates,
                          int64_t now);
/* For anything that has lasted so long, and is not known to be near its end. */
double forecast_overrun(int64_t since, int64_t now);

/* To the millisecond, or null for NAN. */
json_t *seconds_json(double seconds);
