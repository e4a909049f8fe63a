/* The server's side of schema/worker-protocol.md. */
#include "core/program/log.h"
#include "server/queue/record.h"
#include "server/queue/state.h"
#include "server/store/credentials.h"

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
    router_send(queue->router, route, wire_encode(header));
}

static bool not_recorded(const Task *task, Fault *fault)
{
    fault_prefix(fault, "cannot update job %s", task->job);
    fault_log(fault);
    return false;
}

static void log_task(const Task *task, const char *message, const Fault *why)
{
    log_entry(G_LOG_LEVEL_MESSAGE, message,
              json_pack("{s:s, s:s, s:o*}", "job", task->job, "worker", task->holder, "error",
                        why ? fault_json(why) : NULL));
}

static void announce_end(Queue *queue, const Task *task, const char *state, const Fault *why)
{
    if (task->part)
        return;
    g_cond_broadcast(&queue->job_ended);
    metrics_count(queue->metrics, COUNT_JOBS_ENDED, state);
    log_task(task, why ? "a job failed" : "a job succeeded", why);
}

static char *lease_task(void *context, const Task *task, const Worker *worker)
{
    Queue *queue = context;
    g_autofree char *lease = new_id("lease");
    Fault fault;
    json_auto_t *order = record_lease(queue->store, task, lease, worker, &fault);
    if (!order) {
        not_recorded(task, &fault);
        return NULL;
    }
    json_object_set_new(order, "checkpoint_every_s", json_real(queue->checkpoint_every_s));
    router_send(queue->router, worker->route, wire_encode(order));
    return g_steal_pointer(&lease);
}

static bool requeue_task(void *context, const Task *task, const Fault *why)
{
    Queue *queue = context;
    Fault fault;
    if (!record_requeue(queue->store, task, why, &fault))
        return not_recorded(task, &fault);
    metrics_count(queue->metrics, COUNT_RETRIES, why->code);
    log_task(task, "a task is queued again", why);
    return true;
}

static bool fail_task(void *context, const Task *task, const Fault *why)
{
    Queue *queue = context;
    Fault fault;
    json_auto_t *added = NULL;
    if (!record_failure(queue->store, task, why, &added, &fault))
        return not_recorded(task, &fault);
    queue_take_round(queue, added);
    announce_end(queue, task, "failed", why);
    return true;
}

SchedulerPort protocol_port(Queue *queue)
{
    return (SchedulerPort){queue, lease_task, requeue_task, fail_task};
}

static bool note_progress(Queue *queue, Task *task, json_t *progress, int64_t now, Fault *fault)
{
    if (task->part || !json_is_object(progress) || json_equal(progress, task->progress))
        return true;
    json_decref(task->progress);
    task->progress = json_incref(progress);
    if (now - task->progress_noted_at < (now - task->leased_at) / PROGRESS_SPACING)
        return true;
    task->progress_noted_at = now;
    return record_progress(queue->store, task, fault);
}

static bool on_status(Queue *queue, const Sender *sender, const WireMessage *message, Fault *fault)
{
    int64_t now = g_get_monotonic_time();
    Worker status = {
        .lease = (char *)message->lease,
        .route = sender->route,
        .key = (char *)sender->key,
        .cached = json_object_get(message->header, "cached"),
    };
    const char *state;
    json_t *device;
    if (!wire_unpack(message->header, fault, "{s:s, s:s, s:o, s:o}", "worker", &status.id, "state",
                     &state, "device", &device, "about", &status.about) ||
        !device_parse(device, &status.device, fault))
        return false;
    /* An older worker measures nothing. */
    if (!rates_parse(json_object_get(message->header, "rates"), &status.rates))
        status.rates = usual_rates(status.device.info.threads);

    const Worker *known = scheduler_worker(queue->scheduler, status.id);
    if (known && g_strcmp0(known->key, sender->key) != 0)
        return fault_set(fault, ERR_UNEXPECTED_MESSAGE, "its id belongs to another key");
    if (g_str_equal(state, "leaving")) {
        Fault why;
        fault_set(&why, ERR_WORKER_STOPPED, "the worker was told to stop");
        scheduler_worker_left(queue->scheduler, status.id, &why, now);
        return true;
    }
    state = drain_restore(queue, status.id, sender->route, state);
    status.idle = g_str_equal(state, "idle");
    status.resting = !status.idle && !g_str_equal(state, "busy");
    status.quarantined = g_str_equal(state, "quarantined");
    json_object_set_new(status.about, "state", json_string(state));
    status.local = !sender->key && json_is_true(json_object_get(status.about, "local"));
    scheduler_hear(queue->scheduler, &status, now);
    if (known && known->order)
        router_send(queue->router, sender->route, wire_encode(known->order));
    Task *task = scheduler_leased(queue->scheduler, message->lease);
    return !task ||
           note_progress(queue, task, json_object_get(message->header, "progress"), now, fault);
}

static bool not_stored(Queue *queue, Task *task, const Fault *why)
{
    scheduler_result_unstored(queue->scheduler, task, why, g_get_monotonic_time());
    return false;
}

/* For a payload that the intake has refused. One that cannot fit ends the job, so that it holds
 * neither the disk nor the worker. */
static bool on_refusal(Queue *queue, Task *task, const WireMessage *message, const Fault *why)
{
    if (why->kind == FAULT_LIMIT || why->kind == FAULT_NO_SPACE)
        scheduler_attempt_failed(queue->scheduler, task, why, g_get_monotonic_time());
    else if (g_str_equal(message->type, "result") || why->error != ERR_CHUNK_MISSING)
        not_stored(queue, task, why);
    return false;
}

static bool on_chunk(Queue *queue, GBytes *route, const WireMessage *message)
{
    json_int_t end = json_integer_value(json_object_get(message->header, "offset")) +
                     (json_int_t)message->payload_size;
    json_auto_t *credit =
        json_pack("{s:s, s:s, s:I, s:O*}", "type", "stored", "lease", message->lease, "offset", end,
                  "checkpoint", json_object_get(message->header, "checkpoint"));
    router_send(queue->router, route, wire_encode(credit));
    return true;
}

/* The lease is the only right to data, and only to its own task's. */
static bool on_fetch(Queue *queue, GBytes *route, Task *task, const WireMessage *message,
                     Fault *fault)
{
    const char *role;
    json_int_t offset;
    if (!wire_unpack(message->header, fault, "{s:s, s:I}", "role", &role, "offset", &offset))
        return false;
    uint64_t total = 0;
    g_autoptr(GBytes) chunk =
        g_str_equal(role, "checkpoint")
            ? checkpoint_chunk(queue, task, (uint64_t)offset, &total)
            : task_read_input(queue->store, task, role, (uint64_t)offset, &total, fault);
    if (!chunk) {
        /* Another attempt would read the same damaged bytes. */
        if (fault->error == ERR_STORED_MODEL_CORRUPT || fault->error == ERR_STORED_DATASET_CORRUPT)
            fault->kind = FAULT_MALFORMED;
        scheduler_attempt_failed(queue->scheduler, task, fault, g_get_monotonic_time());
        return false;
    }
    json_auto_t *header =
        json_pack("{s:s, s:s, s:s, s:I, s:I}", "type", "data", "lease", message->lease, "role",
                  role, "offset", offset, "total", (json_int_t)total);
    router_send(queue->router, route,
                g_string_append_len(wire_encode(header), g_bytes_get_data(chunk, NULL),
                                    (gssize)g_bytes_get_size(chunk)));
    return true;
}

static bool on_result(Queue *queue, Task *task, const WireMessage *message, Fault *fault)
{
    const Drafts *payload = intake_drafts(queue->intake, message->lease);
    json_auto_t *added = NULL;
    if (!record_result(queue->store, task, message->header, payload, &added, fault))
        return fault->kind == FAULT_LIMIT ? on_refusal(queue, task, message, fault)
                                          : not_stored(queue, task, fault);
    metrics_time(queue->metrics, PHASE_QUEUE,
                 (double)(task->leased_at - task->queued_at) / G_TIME_SPAN_SECOND);
    double load_s = json_number(message->header, "load_s");
    double train_s = json_number(message->header, "train_s");
    metrics_time(queue->metrics, PHASE_LOAD, load_s);
    metrics_time(queue->metrics, PHASE_TRAIN, train_s);
    announce_end(queue, task, "succeeded", NULL);
    DeviceRates rates;
    if (task->resumed_s == 0 && rates_parse(json_object_get(message->header, "rates"), &rates))
        scheduler_learn(queue->scheduler, task, load_s + train_s, &rates);
    queue_take_round(queue, added);
    scheduler_complete(queue->scheduler, task);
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

static bool handle(Queue *queue, const Sender *sender, const WireMessage *message, bool refused,
                   Fault *fault)
{
    Task *task = scheduler_leased(queue->scheduler, message->lease);
    if (task)
        checkpoint_note_resumption(queue, task, message);
    if (g_str_equal(message->type, "status"))
        return on_status(queue, sender, message, fault);
    if (!task)
        return true;
    if (g_str_equal(message->type, "checkpoint") ||
        (refused && json_count(message->header, "checkpoint")))
        return checkpoint_receive(queue, sender->route, task, message, refused, fault);
    if (refused)
        return on_refusal(queue, task, message, fault);
    if (g_str_equal(message->type, "chunk"))
        return on_chunk(queue, sender->route, message);
    if (g_str_equal(message->type, "fetch"))
        return on_fetch(queue, sender->route, task, message, fault);
    if (g_str_equal(message->type, "result"))
        return on_result(queue, task, message, fault);
    if (g_str_equal(message->type, "failure"))
        return on_failure(queue, task, message, fault);
    return fault_set(fault, ERR_BAD_MESSAGE, "there is no such type");
}

static bool check_key(Queue *queue, const Sender *sender)
{
    Fault fault;
    bool known = true;
    if (sender->key && !store_has_worker_key(queue->store, sender->key, &known, &fault)) {
        fault_log(&fault);
        return false;
    }
    if (!known)
        queue_tell(queue, sender->route, "revoked", NULL); /* since its connection was made */
    return known;
}

/* A message that cannot be handled needs no answer: the worker will say it again. */
static void receive(void *context, const Sender *sender, const WireMessage *message)
{
    Queue *queue = context;
    if (!check_key(queue, sender))
        return;
    /* A payload may wait for the disk, so it is taken before the lock. */
    Fault fault;
    bool ends_payload = message->lease && (g_str_equal(message->type, "result") ||
                                           g_str_equal(message->type, "checkpoint"));
    bool is_chunk = message->lease && g_str_equal(message->type, "chunk");
    bool refused = (ends_payload || is_chunk) && !intake_take(queue->intake, message, &fault);

    g_mutex_lock(&queue->lock);
    if (!handle(queue, sender, message, refused, &fault)) {
        fault_prefix(&fault, "cannot take a worker's %.20s", message->type);
        fault_log(&fault);
    }
    if (message->lease && !scheduler_leased(queue->scheduler, message->lease))
        queue_tell(queue, sender->route, "release", message->lease);
    queue_step(queue);
    g_mutex_unlock(&queue->lock);
    if (ends_payload)
        intake_drop(queue->intake, message->lease);
}

static void tick(void *context)
{
    Queue *queue = context;
    intake_prune(queue->intake);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    queue_step(queue);
}

static Admission admits(void *context, const char *key, const char *address)
{
    Queue *queue = context;
    bool known;
    Fault fault;
    if (!store_has_worker_key(queue->store, key, &known, &fault)) {
        fault_prefix(&fault, "cannot check the key of a worker at %s", address);
        fault_log(&fault);
        return ADMIT_LATER;
    }
    if (known)
        return ADMIT_NOW;
    g_warning("refusing a worker at %s: its key is unknown or revoked", address);
    metrics_count(queue->metrics, COUNT_REFUSED_WORKERS, "key");
    return ADMIT_NEVER;
}

RouterHandler protocol_handler(Queue *queue)
{
    return (RouterHandler){queue, admits, receive, tick};
}
