/* The server's side of schema/worker-protocol.md. */
#include "core/wire/program.h"
#include "server/queue/state.h"
#include "server/store/tasks.h"

/* Progress is kept as an event each time a task's age has grown by a tenth. */
#define PROGRESS_SPACING 10

void queue_step(Queue *queue)
{
    if (!queue->closed)
        scheduler_step(queue->scheduler, g_get_monotonic_time());
}

void queue_tell(Queue *queue, GBytes *route, const char *type, const char *lease)
{
    json_auto_t *header = json_pack("{s:s, s:s*}", "type", type, "lease", lease);
    router_send(queue->router, route, header);
}

static bool not_recorded(const Task *task, Fault *fault)
{
    fault_prefix(fault, "cannot update job %s", task->job);
    fault_log(fault);
    return false;
}

static char *lease_task(void *context, const Task *task, const Worker *worker)
{
    Queue *queue = context;
    g_autofree char *lease = new_id("lease");
    Fault fault;
    json_auto_t *order = store_lease_task(queue->store, task, lease, worker, &fault);
    if (!order) {
        not_recorded(task, &fault);
        return NULL;
    }
    router_send(queue->router, worker->route, order);
    return g_steal_pointer(&lease);
}

static bool requeue_task(void *context, const Task *task, const Fault *why)
{
    Queue *queue = context;
    Fault fault;
    if (!store_requeue_task(queue->store, task, why, &fault))
        return not_recorded(task, &fault);
    g_message("job %s is queued again: %s", task->job, why->message);
    return true;
}

static bool fail_task(void *context, const Task *task, const Fault *why)
{
    Queue *queue = context;
    Fault fault;
    if (!store_fail_task(queue->store, task, why, &fault))
        return not_recorded(task, &fault);
    g_message("job %s failed: %s", task->job, why->message);
    g_cond_broadcast(&queue->job_ended);
    return true;
}

SchedulerPort protocol_port(Queue *queue)
{
    return (SchedulerPort){queue, lease_task, requeue_task, fail_task};
}

static bool note_progress(Queue *queue, Task *task, json_t *progress, int64_t now, Fault *fault)
{
    if (!json_is_object(progress) || json_equal(progress, task->progress))
        return true;
    json_decref(task->progress);
    task->progress = json_incref(progress);
    if (now - task->progress_noted_at < (now - task->leased_at) / PROGRESS_SPACING)
        return true;
    task->progress_noted_at = now;
    return store_note_progress(queue->store, task, fault);
}

static bool on_status(Queue *queue, GBytes *route, const WireMessage *message, Fault *fault)
{
    int64_t now = g_get_monotonic_time();
    Worker status = {.lease = (char *)message->lease, .route = route};
    const char *state;
    json_t *device;
    if (!wire_unpack(message->header, fault, "{s:s, s:s, s:o, s:o}", "worker", &status.id, "state",
                     &state, "device", &device, "about", &status.about) ||
        !device_parse(device, &status.device, fault))
        return false;

    if (g_str_equal(state, "leaving")) {
        Fault why;
        fault_set(&why, FAULT_CANCELLED, "worker_stopped", "the worker was told to stop");
        scheduler_worker_left(queue->scheduler, status.id, &why, now);
        return true;
    }
    status.idle = g_str_equal(state, "idle");
    status.local = json_is_true(json_object_get(status.about, "local"));
    scheduler_hear(queue->scheduler, &status, now);
    Task *task = scheduler_leased(queue->scheduler, message->lease);
    return !task ||
           note_progress(queue, task, json_object_get(message->header, "progress"), now, fault);
}

static bool on_chunk(Queue *queue, GBytes *route, const WireMessage *message, Fault *fault)
{
    if (!store_task_chunk(queue->store, message, fault))
        return false;
    json_int_t end = json_integer_value(json_object_get(message->header, "offset")) +
                     (json_int_t)message->payload_size;
    json_auto_t *credit =
        json_pack("{s:s, s:s, s:I}", "type", "stored", "lease", message->lease, "offset", end);
    router_send(queue->router, route, credit);
    return true;
}

static bool on_result(Queue *queue, Task *task, const WireMessage *message, Fault *fault)
{
    if (!store_task_result(queue->store, task, message, fault))
        return false;
    scheduler_complete(queue->scheduler, task);
    g_cond_broadcast(&queue->job_ended);
    return true;
}

static bool on_failure(Queue *queue, Task *task, const WireMessage *message, Fault *fault)
{
    Fault why;
    if (!wire_failure_parse(message->header, &why, fault))
        return false;
    scheduler_attempt_failed(queue->scheduler, task, &why, g_get_monotonic_time());
    return true;
}

static bool handle(Queue *queue, GBytes *route, const WireMessage *message, Fault *fault)
{
    if (g_str_equal(message->type, "status"))
        return on_status(queue, route, message, fault);
    Task *task = scheduler_leased(queue->scheduler, message->lease);
    if (!task)
        return true;
    if (g_str_equal(message->type, "chunk"))
        return on_chunk(queue, route, message, fault);
    if (g_str_equal(message->type, "result"))
        return on_result(queue, task, message, fault);
    if (g_str_equal(message->type, "failure"))
        return on_failure(queue, task, message, fault);
    return fault_set(fault, FAULT_MALFORMED, "bad_message", "there is no such type");
}

/* A message that cannot be handled needs no answer: the worker will say it again. */
static void receive(void *context, GBytes *route, const WireMessage *message)
{
    Queue *queue = context;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    Fault fault;
    if (!handle(queue, route, message, &fault)) {
        fault_prefix(&fault, "cannot take a worker's %.20s", message->type);
        fault_log(&fault);
    }
    if (message->lease && !scheduler_leased(queue->scheduler, message->lease))
        queue_tell(queue, route, "release", message->lease);
    queue_step(queue);
}

static void tick(void *context)
{
    Queue *queue = context;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    queue_step(queue);
}

RouterHandler protocol_handler(Queue *queue)
{
    return (RouterHandler){queue, receive, tick};
}
