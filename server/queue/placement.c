#include "server/queue/placement.h"

#include <math.h>

#include "accel/sizes.h"

/* Estimates are rough, so a task waits for a busy worker only if that promises a clear gain. */
#define LEAST_GAIN 1.25
#define LEAST_GAIN_S 0.05
/* The most batches in which a job's waiting parts are counted against the busy workers. */
#define BATCHES 32
/* Fetching a dataset: a round trip, and 12 bytes a value at a gigabit a second. */
#define FETCH_S 0.01
#define FETCH_VALUE_S 1e-7
/* Idle workers, in the document of each waiting job. */
#define MOST_EXPLAINED 16

unsigned backend_bit(const char *backend)
{
    return 1U << backend_of(backend) & ~(1U << BACKEND_AUTO);
}

static bool is_wanted(const Task *task, const Worker *worker)
{
    unsigned wanted = task->needs.backend == BACKEND_AUTO ? ~0U : 1U << task->needs.backend;
    return backend_bit(worker->device.backend) & wanted & ~task->refused_by;
}

/* A simulated card, or a device that another back end serves better. */
static bool is_stand_in(const Worker *worker)
{
    return worker->device.info.simulated || worker->device.info.last_resort;
}

static bool is_suspect(const Task *task, const Worker *worker)
{
    return task->dispute && g_str_equal(task->dispute->worker, worker->id);
}

static bool suits_but_for_memory(const Task *task, const Worker *worker, Fault *why)
{
    JobNeeds needs = task->needs;
    needs.memory_bytes = 0;
    return is_wanted(task, worker) &&
           job_suits(&needs, worker->device.backend, &worker->device.info, why);
}

static bool is_roomiest(const Fleet *fleet, const Task *task, const Worker *worker)
{
    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Worker *other = fleet->connected->pdata[w];
        if (other->device.info.memory_bytes > worker->device.info.memory_bytes &&
            is_stand_in(other) <= is_stand_in(worker) &&
            suits_but_for_memory(task, other, &(Fault){0}))
            return false;
    }
    return true;
}

/* A task that seems too large for every device goes to the largest, where it fits or fails. */
static bool suits(const Fleet *fleet, const Task *task, const Worker *worker, Fault *why)
{
    if (!is_wanted(task, worker))
        return false;
    return job_suits(&task->needs, worker->device.backend, &worker->device.info, why) ||
           (fleet->complete && suits_but_for_memory(task, worker, why) &&
            is_roomiest(fleet, task, worker));
}

static bool can_await_cpu(const Fleet *fleet, const Task *task)
{
    unsigned tried = task->refused_by | (task->dispute ? backend_bit(task->dispute->backend) : 0);
    return fleet->cpu_expected && !(tried & 1U << BACKEND_HOST) &&
           backend_can(task->needs.backend, ABILITY_HOST);
}

/* `except` is a worker that does not count, or NULL. */
static bool any_suits(const Fleet *fleet, const Task *task, bool stand_ins_too,
                      const Worker *except)
{
    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Worker *worker = fleet->connected->pdata[w];
        if (!worker->resting && worker != except && !is_suspect(task, worker) &&
            (stand_ins_too || !is_stand_in(worker)) && suits(fleet, task, worker, &(Fault){0}))
            return true;
    }
    return false;
}

/* Waiting for a real device beats running on a stand-in at once. */
static bool accepts_stand_in(const Fleet *fleet, const Task *task)
{
    return !can_await_cpu(fleet, task) && !any_suits(fleet, task, false, NULL);
}

static bool has_dataset(const Task *task, const Worker *worker)
{
    for (size_t f = 0; f < json_array_size(worker->cached); f++)
        if (g_strcmp0(json_string_value(json_array_get(worker->cached, f)), task->file) == 0)
            return true;
    return !worker->cached;
}

static double seconds_on(const Fleet *fleet, const Task *task, const Worker *worker)
{
    double fetch_s = FETCH_S + task->needs.work.loaded * FETCH_VALUE_S;
    return forecast_task(fleet->experience, task, &worker->rates) +
           (has_dataset(task, worker) ? 0 : fetch_s);
}

static bool is_host(const Worker *worker)
{
    return worker->device.info.abilities & ABILITY_HOST;
}

static bool held_it_last(const Task *task, const Worker *worker)
{
    return g_strcmp0(task->holder, worker->id) == 0;
}

static bool is_better(const Fleet *fleet, const Task *task, const Worker *worker,
                      const Worker *other)
{
    if (held_it_last(task, worker) != held_it_last(task, other))
        return held_it_last(task, other);
    double seconds = seconds_on(fleet, task, worker), other_s = seconds_on(fleet, task, other);
    return seconds != other_s ? seconds < other_s : is_host(worker) && !is_host(other);
}

/* A broken worker is always idle, and would use up the retries while a sound one is busy. */
static bool leaves_it_to_another(const Fleet *fleet, const Task *task, const Worker *worker)
{
    return task->losses && held_it_last(task, worker) && any_suits(fleet, task, false, worker);
}

static bool is_peer(const Task *task, const Worker *worker)
{
    return !is_suspect(task, worker) && g_str_equal(task->dispute->backend, worker->device.backend);
}

/* The fairest second opinion comes from a device of the same kind, which rounds alike. If every
 * other worker has left, the suspect tries again, and the task fails or passes there. */
static bool may_check_again(const Fleet *fleet, const Task *task, const Worker *worker)
{
    if (!task->dispute || is_peer(task, worker))
        return true;
    if (is_suspect(task, worker))
        return !task_has_prospect(fleet, task);
    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Worker *other = fleet->connected->pdata[w];
        if (is_peer(task, other) && !other->resting && is_stand_in(other) <= is_stand_in(worker) &&
            suits(fleet, task, other, &(Fault){0}))
            return false;
    }
    return true;
}

static bool may_take(const Fleet *fleet, const Task *task, const Worker *worker)
{
    return suits(fleet, task, worker, &(Fault){0}) &&
           (!is_stand_in(worker) || accepts_stand_in(fleet, task)) &&
           !leaves_it_to_another(fleet, task, worker) && may_check_again(fleet, task, worker);
}

static Worker *best_idle(const Fleet *fleet, const Task *task)
{
    Worker *best = NULL;
    for (unsigned w = 0; w < fleet->idle->len; w++) {
        Worker *worker = fleet->idle->pdata[w];
        if (may_take(fleet, task, worker) && (!best || is_better(fleet, task, worker, best)))
            best = worker;
    }
    return best;
}

/* Their rates differ only by the noise in measuring them. */
static bool are_twins(const Worker *worker, const Worker *other)
{
    const AccelInfo *a = &worker->device.info, *b = &other->device.info;
    return g_str_equal(worker->device.backend, other->device.backend) &&
           g_str_equal(a->name, b->name) && a->threads == b->threads;
}

static bool is_worth_waiting(double finish_s, double idle_s)
{
    return LEAST_GAIN * finish_s + LEAST_GAIN_S < idle_s;
}

/* Lines so many tasks up at the busy worker that would finish them first, unless the idle one would
 * do nearly as well with the last of them. `idle` may be NULL. */
static bool line_up(Fleet *fleet, const Task *task, size_t count, const Worker *idle)
{
    double soonest_s = INFINITY, *wait_s = NULL;
    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Worker *worker = fleet->connected->pdata[w];
        if (fleet->wait_s[w] >= soonest_s || (idle && are_twins(worker, idle)) ||
            held_it_last(task, worker) || !may_take(fleet, task, worker))
            continue;
        double finish_s = fleet->wait_s[w] + (double)count * seconds_on(fleet, task, worker);
        if (finish_s < soonest_s) {
            soonest_s = finish_s;
            wait_s = &fleet->wait_s[w];
        }
    }
    if (!wait_s || (idle && !is_worth_waiting(soonest_s, seconds_on(fleet, task, idle))))
        return false;
    *wait_s = soonest_s;
    return true;
}

static double usual_seconds(const Fleet *fleet, const Task *task)
{
    const DeviceRates usual = usual_rates(1);
    return forecast_task(fleet->experience, task, &usual);
}

/* After a restart, a slow card may report before the server's own CPU worker does. */
static bool awaits_cpu(const Fleet *fleet, const Task *task, const Worker *idle)
{
    for (unsigned w = 0; w < fleet->connected->len; w++)
        if (is_host(fleet->connected->pdata[w]))
            return false;
    return can_await_cpu(fleet, task) &&
           is_worth_waiting(fleet->cpu_wait_s + usual_seconds(fleet, task),
                            seconds_on(fleet, task, idle));
}

Worker *place_task(Fleet *fleet, const Task *task, size_t alike)
{
    Worker *idle = best_idle(fleet, task);
    size_t batch = divide_up(alike, BATCHES), lined_up = 0;
    while (lined_up < alike && line_up(fleet, task, batch, idle))
        lined_up += batch;
    if (!idle || (lined_up < alike && !awaits_cpu(fleet, task, idle)))
        return idle;
    fleet->passed_over = true;
    return NULL;
}

/* A search's parts are shared among the workers, and then one of them trains its model. */
static double seconds_on_backend(const Fleet *fleet, const Task *task, Backend backend,
                                 bool stand_ins)
{
    Task part = *task;
    part.part = 1;
    double last_s = INFINITY, part_s = INFINITY, parts_a_second = 0;
    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Worker *worker = fleet->connected->pdata[w];
        if (backend_of(worker->device.backend) != backend || is_stand_in(worker) != stand_ins ||
            worker->resting || !suits(fleet, task, worker, &(Fault){0}))
            continue;
        double seconds = forecast_task(fleet->experience, &part, &worker->rates);
        parts_a_second += 1 / seconds;
        part_s = fmin(part_s, seconds);
        last_s = fmin(last_s, forecast_task(fleet->experience, task, &worker->rates));
    }
    double parts = (double)task->needs.parts;
    return last_s + (parts > 0 && parts_a_second > 0 ? fmax(part_s, parts / parts_a_second) : 0);
}

static bool has_simulator(const Fleet *fleet, Backend backend)
{
    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Device *device = &((const Worker *)fleet->connected->pdata[w])->device;
        if (backend_of(device->backend) == backend && device->info.simulated)
            return true;
    }
    return false;
}

double estimate_job(const Fleet *fleet, const Task *task, json_t *details)
{
    json_auto_t *estimates = json_object(), *simulated = json_array();
    bool takes_stand_in = accepts_stand_in(fleet, task);
    double likely_s = INFINITY;
    for (Backend backend = BACKEND_HOST; backend < BACKEND_COUNT; backend++) {
        double seconds = seconds_on_backend(fleet, task, backend, false);
        bool stands_in = isinf(seconds);
        if (stands_in)
            seconds = seconds_on_backend(fleet, task, backend, true);
        if (isinf(seconds))
            continue;
        json_object_set_new(estimates, BACKENDS[backend].name, seconds_json(seconds));
        if (stands_in && has_simulator(fleet, backend))
            json_array_append_new(simulated, json_string(BACKENDS[backend].name));
        if (!stands_in || takes_stand_in)
            likely_s = fmin(likely_s, seconds);
    }
    json_object_set(details, "estimates", estimates);
    json_object_set(details, "simulated", simulated);
    return isinf(likely_s) ? usual_seconds(fleet, task) * (1.0 + task->needs.parts) : likely_s;
}

bool task_has_prospect(const Fleet *fleet, const Task *task)
{
    return can_await_cpu(fleet, task) || any_suits(fleet, task, true, NULL);
}

static json_t *explain_fleet(const Fleet *fleet, const Task *task)
{
    if (fleet->passed_over)
        return waiting_json(WAIT_WORKERS_BUSY,
                            "a busy worker is likely to finish it sooner than the idle ones");
    if (any_suits(fleet, task, accepts_stand_in(fleet, task), NULL))
        return waiting_json(WAIT_WORKERS_BUSY, "every worker that can run it is busy");

    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Worker *worker = fleet->connected->pdata[w];
        if (worker->resting && suits(fleet, task, worker, &(Fault){0}))
            return waiting_json(WAIT_WORKERS_RESTING,
                                "every worker that can run it is drained or quarantined");
    }
    for (unsigned w = 0; w < fleet->connected->len; w++) {
        const Worker *worker = fleet->connected->pdata[w];
        Fault why;
        if (is_wanted(task, worker) && !suits(fleet, task, worker, &why)) {
            fault_prefix(&why, "no connected worker can run it");
            return waiting_json(WAIT_NO_SUITABLE_WORKER, why.message);
        }
    }

    if (can_await_cpu(fleet, task))
        return waiting_json(WAIT_NO_WORKER, "the server's cpu worker has not started yet");
    if (task->needs.backend == BACKEND_AUTO)
        return waiting_json(WAIT_NO_WORKER, task->refused_by
                                                ? "only workers that refused it are connected"
                                                : "no worker is connected");
    g_autofree char *message =
        g_strdup_printf("no %s worker is connected", BACKENDS[task->needs.backend].name);
    return waiting_json(WAIT_NO_WORKER, message);
}

/* Follows may_take(), for a worker that does not get the task. */
static json_t *explain_idle(const Fleet *fleet, const Task *task, const Worker *worker)
{
    Fault why;
    if (task->refused_by & backend_bit(worker->device.backend))
        return json_string("its back end has tried the job and cannot run it");
    if (!is_wanted(task, worker))
        return json_sprintf("the job asks for the back end %s", BACKENDS[task->needs.backend].name);
    if (!suits(fleet, task, worker, &why))
        return json_lenient_string(why.message);
    if (is_stand_in(worker) && !accepts_stand_in(fleet, task))
        return json_sprintf("it is %s, and the job waits for a better device",
                            worker->device.info.simulated ? "simulated" : "a last resort");
    if (leaves_it_to_another(fleet, task, worker))
        return json_string("it lost the job's last attempt, so another worker tries next");
    if (!may_check_again(fleet, task, worker))
        return json_string("another device is to check a disputed result");
    return json_string("another worker is likely to finish the job sooner");
}

json_t *explain_wait(const Fleet *fleet, const Task *task)
{
    json_t *waiting = explain_fleet(fleet, task), *idle = json_array();
    for (unsigned w = 0; w < MIN(fleet->idle->len, MOST_EXPLAINED); w++) {
        const Worker *worker = fleet->idle->pdata[w];
        json_array_append_new(idle, json_pack("{s:s, s:s, s:o}", "worker", worker->id, "device",
                                              worker->device.info.id, "reason",
                                              explain_idle(fleet, task, worker)));
    }
    json_object_set_new(waiting, "idle", idle);
    return waiting;
}
