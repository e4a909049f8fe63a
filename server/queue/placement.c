#include "server/queue/placement.h"

/* Multiply-adds that a CPU finishes in about the time it takes to put a job on a card. */
#define SMALL_WORK 2e9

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

static int preference(const Task *task, const Worker *worker)
{
    bool just_failed_it = g_strcmp0(task->holder, worker->id) == 0;
    bool is_cpu = backend_can(backend_of(worker->device.backend), ABILITY_HOST);
    bool right_size = is_cpu == (task->needs.work < SMALL_WORK);
    return 4 * !just_failed_it + 2 * right_size + has_dataset(task, worker);
}

/* A broken worker is always idle, and would use up the retries while a sound one is busy. */
static bool leaves_it_to_another(const Fleet *fleet, const Task *task, const Worker *worker)
{
    bool just_lost_it = task->losses && g_strcmp0(task->holder, worker->id) == 0;
    return just_lost_it && any_suits(fleet, task, false, worker);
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

Worker *place_task(const Fleet *fleet, const Task *task)
{
    Worker *best = NULL;
    for (unsigned w = 0; w < fleet->idle->len; w++) {
        Worker *worker = fleet->idle->pdata[w];
        if (suits(fleet, task, worker, &(Fault){0}) &&
            (!is_stand_in(worker) || accepts_stand_in(fleet, task)) &&
            !leaves_it_to_another(fleet, task, worker) && may_check_again(fleet, task, worker) &&
            (!best || preference(task, worker) > preference(task, best)))
            best = worker;
    }
    return best;
}

bool task_has_prospect(const Fleet *fleet, const Task *task)
{
    return can_await_cpu(fleet, task) || any_suits(fleet, task, true, NULL);
}

json_t *explain_wait(const Fleet *fleet, const Task *task)
{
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
