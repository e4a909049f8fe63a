/* How long the scheduler's workers and jobs will take. */
#include <math.h>

#include "server/queue/scheduler_state.h"

double time_until_free(const Scheduler *scheduler, const Worker *worker)
{
    const Task *task = scheduler_leased(scheduler, worker->lease);
    int64_t now = scheduler->stepped_at;
    return task ? forecast_time_left(&scheduler->experience, task, &worker->rates, now)
                : forecast_overrun(worker->ready_at, now);
}

void scheduler_learn(Scheduler *scheduler, const Task *task, double seconds,
                     const DeviceRates *rates)
{
    Worker *worker = g_hash_table_lookup(scheduler->workers, task->holder);
    if (!worker)
        return;
    worker->rates = *rates;
    if (!worker->device.info.simulated)
        forecast_learn(&scheduler->experience, task, rates, seconds);
}

double scheduler_estimate(const Scheduler *scheduler, const Task *task, json_t *details)
{
    g_auto(Fleet) fleet = current_fleet(scheduler);
    return estimate_job(&fleet, task, details);
}

/* The workers that run its parts now are taken to share the rest. */
double scheduler_time_left(const Scheduler *scheduler, const char *job, int64_t now)
{
    const GPtrArray *tasks = scheduler_job_tasks(scheduler, job);
    const Experience *experience = &scheduler->experience;
    const DeviceRates usual = usual_rates(1), *rates = &usual;
    const Task *last = NULL;
    double running = 0, waiting = 0, left_s = 0, longest_s = 0, parts_a_second = 0;
    for (unsigned t = 0; tasks && t < tasks->len; t++) {
        const Task *task = tasks->pdata[t];
        if (!task->lease) {
            waiting += task->part > 0;
            last = task->part ? last : task;
            continue;
        }
        const Worker *worker = scheduler_worker(scheduler, task->holder);
        rates = worker ? &worker->rates : &usual;
        double seconds = forecast_time_left(experience, task, rates, now);
        running++;
        left_s += seconds;
        longest_s = fmax(longest_s, seconds);
        parts_a_second += 1 / forecast_task(experience, task, rates);
    }
    if (running == 0)
        return NAN;
    /* A search that runs in rounds has not yet added all of its parts. */
    if (last)
        waiting += fmax((double)last->needs.parts - backlog_last_part(scheduler->backlog, job), 0);
    return fmax(longest_s, left_s / running + waiting / parts_a_second) +
           (last ? forecast_task(experience, last, rates) : 0);
}
