#include "server/queue/forecast.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"

/* Storing a task's lease and result, and passing them on. */
#define TASK_OVERHEAD_S 0.002
/* An estimate is often wrong by a factor of two. With such errors, what has outlasted its estimate
 * goes on for about this share of its age. */
#define OVERRUN_SHARE (1.0 / 3)

/* Owners learn nothing of each other's jobs. */
static uint64_t kind_of(const Task *task)
{
    const JobNeeds *needs = &task->needs;
    uint64_t kind = random_mix(2 * (uint64_t)g_str_hash(task->owner) + (task->part > 0));
    uint64_t words[sizeof needs->work / sizeof(uint64_t)];
    memcpy(words, &needs->work, sizeof words);
    for (size_t w = 0; w < G_N_ELEMENTS(words); w++)
        kind = random_mix(kind ^ words[w]);
    return random_mix(kind ^ (2 * needs->kernel + needs->float64));
}

static double from_work(const Task *task, const DeviceRates *rates)
{
    const JobNeeds *needs = &task->needs;
    return TASK_OVERHEAD_S + job_seconds(needs, 1 / (1.0 + needs->parts), rates);
}

double forecast_task(const Experience *experience, const Task *task, const DeviceRates *rates)
{
    uint64_t kind = kind_of(task);
    bool known = experience->lessons[kind % LESSONS].kind == kind;
    return from_work(task, rates) * (known ? experience->lessons[kind % LESSONS].factor : 1);
}

void forecast_learn(Experience *experience, const Task *task, const DeviceRates *rates,
                    double actual_s)
{
    uint64_t kind = kind_of(task);
    double factor = (TASK_OVERHEAD_S + actual_s) / from_work(task, rates);
    if (experience->lessons[kind % LESSONS].kind == kind)
        factor = (factor + experience->lessons[kind % LESSONS].factor) / 2;
    experience->lessons[kind % LESSONS].kind = kind;
    experience->lessons[kind % LESSONS].factor = factor;
}

static double seconds_since(int64_t since, int64_t now)
{
    return (double)MAX(now - since, 0) / G_TIME_SPAN_SECOND;
}

double forecast_overrun(int64_t since, int64_t now)
{
    return OVERRUN_SHARE * seconds_since(since, now);
}

double forecast_time_left(const Experience *experience, const Task *task, const DeviceRates *rates,
                          int64_t now)
{
    double elapsed_s = task->resumed_s + seconds_since(task->leased_at, now);
    double expected_s =
        fmax(forecast_task(experience, task, rates) - elapsed_s, OVERRUN_SHARE * elapsed_s);
    double finished = json_number(task->progress, "finished");
    double total = json_number(task->progress, "total");
    if (finished < 1 || total < finished)
        return expected_s;
    /* The more of its two-class models it has finished, the more their pace counts. */
    double paced_s = elapsed_s * (total - finished) / finished;
    return (expected_s + finished * paced_s) / (1 + finished);
}

json_t *seconds_json(double seconds)
{
    return isfinite(seconds) ? json_real(ceil(1000 * seconds) / 1000) : json_null();
}
