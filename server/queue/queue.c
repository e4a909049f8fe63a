#include "server/queue/queue.h"

#include "server/queue/state.h"
#include "server/store/tasks.h"

static bool restore_task(Queue *queue, json_t *row, Fault *fault)
{
    Task task = {
        .lease = (char *)json_text(row, "lease"),
        .holder = (char *)json_text(row, "worker"),
    };
    json_int_t seq, priority;
    json_t *needs;
    if (!wire_unpack(row, fault, "{s:I, s:s, s:I, s:o, s:i, s:i}", "seq", &seq, "job", &task.job,
                     "priority", &priority, "needs", &needs, "losses", &task.losses, "refused_by",
                     &task.refused_by) ||
        !job_needs_parse(needs, &task.needs, fault))
        return fault_prefix(fault, "cannot restore the queue");
    task.seq = seq;
    task.priority = priority;

    int64_t now = g_get_monotonic_time();
    scheduler_add(queue->scheduler, &task, now);
    if (json_integer_value(json_object_get(row, "local"))) {
        Fault why;
        fault_set(&why, FAULT_DEVICE, "server_lost", "the server ended without warning");
        scheduler_worker_left(queue->scheduler, task.holder, &why, now);
    }
    return true;
}

static bool restore(Queue *queue, Fault *fault)
{
    json_auto_t *rows = store_tasks(queue->store, fault);
    for (size_t r = 0; r < json_array_size(rows); r++)
        if (!restore_task(queue, json_array_get(rows, r), fault))
            return false;
    return rows != NULL;
}

Queue *queue_new(Store *store, const SchedulerRules *rules, Fault *fault)
{
    Queue *queue = g_new0(Queue, 1);
    g_mutex_init(&queue->lock);
    g_cond_init(&queue->job_ended);
    const SchedulerPort port = protocol_port(queue);
    const RouterHandler handler = protocol_handler(queue);
    queue->store = store;
    queue->scheduler = scheduler_new(rules, &port, g_get_monotonic_time());
    queue->router = router_new(store->directory, store->lock, &handler, fault);
    if (!queue->router || !restore(queue, fault)) {
        queue_free(queue);
        return NULL;
    }
    router_start(queue->router);
    return queue;
}

void queue_free(Queue *queue)
{
    g_clear_pointer(&queue->router, router_free);
    scheduler_free(queue->scheduler);
    g_cond_clear(&queue->job_ended);
    g_mutex_clear(&queue->lock);
    g_free(queue);
}

const char *queue_endpoint(const Queue *queue)
{
    return router_endpoint(queue->router);
}

void queue_close(Queue *queue)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    queue->closed = true;
    g_cond_broadcast(&queue->job_ended);
}

char *queue_submit(Queue *queue, const NewJob *job, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    g_autofree char *id = NULL;
    if (job->idempotency_key &&
        !store_replayed_job(queue->store, job->idempotency_key, job->request_hash, &id, fault))
        return NULL;
    if (id)
        return g_steal_pointer(&id);

    id = new_id("job");
    const Task task = {
        .seq = store_add_job(queue->store, id, job, fault),
        .job = id,
        .priority = job->spec->priority,
        .needs = job->needs,
    };
    if (!task.seq)
        return NULL;
    scheduler_add(queue->scheduler, &task, g_get_monotonic_time());
    queue_step(queue);
    return g_steal_pointer(&id);
}

bool queue_cancel(Queue *queue, const char *job, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    if (!store_cancel_job(queue->store, job, fault))
        return false;
    const GPtrArray *tasks = scheduler_job_tasks(queue->scheduler, job);
    for (unsigned t = 0; tasks && t < tasks->len; t++) {
        const Task *task = tasks->pdata[t];
        const Worker *worker =
            task->lease ? scheduler_worker(queue->scheduler, task->holder) : NULL;
        if (worker)
            queue_tell(queue, worker->route, "release", task->lease);
    }
    scheduler_remove_job(queue->scheduler, job);
    g_cond_broadcast(&queue->job_ended);
    return true;
}

bool queue_wait(Queue *queue, const char *job, int64_t deadline)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    while (!queue->closed && scheduler_job_tasks(queue->scheduler, job))
        if (!g_cond_wait_until(&queue->job_ended, &queue->lock, deadline))
            return false;
    return true;
}

static void enliven(const Queue *queue, json_t *job)
{
    const GPtrArray *tasks = scheduler_job_tasks(queue->scheduler, json_text(job, "id"));
    const Task *task = tasks ? tasks->pdata[0] : NULL;
    if (task && task->progress)
        json_object_set_new(job, "progress", json_deep_copy(task->progress));
    if (task && !task->lease)
        json_object_set_new(job, "waiting", scheduler_why_waiting(queue->scheduler, task));
}

json_t *queue_job(Queue *queue, const char *id, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    json_t *job = store_job(queue->store, id, fault);
    if (job)
        enliven(queue, job);
    return job;
}

json_t *queue_jobs(Queue *queue, const char *state, Page page, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    json_t *jobs = store_jobs(queue->store, state, page, fault);
    json_t *items = json_object_get(jobs, "items");
    for (size_t j = 0; j < json_array_size(items); j++)
        enliven(queue, json_array_get(items, j));
    return jobs;
}

json_t *queue_forecast(Queue *queue, const JobNeeds *needs)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    json_t *why = scheduler_why_waiting(queue->scheduler, &(Task){.needs = *needs});
    return why ? why : json_null();
}

static json_t *worker_json(const Queue *queue, const Worker *worker)
{
    const Task *task = scheduler_leased(queue->scheduler, worker->lease);
    json_t *json = json_pack("{s:s, s:s, s:s?, s:o}", "id", worker->id, "state",
                             worker->idle && !task ? "idle" : "busy", "job",
                             task ? task->job : NULL, "device", device_json(&worker->device.info));
    json_auto_t *about = json_deep_copy(worker->about);
    json_object_update_missing(json, about);
    return json;
}

static const Worker *require_worker(const Queue *queue, const char *id, Fault *fault)
{
    const Worker *worker = scheduler_worker(queue->scheduler, id);
    if (!worker)
        fault_set(fault, FAULT_NOT_FOUND, "worker_not_found", "no worker \"%.100s\" is connected",
                  id);
    return worker;
}

json_t *queue_worker(Queue *queue, const char *id, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    const Worker *worker = require_worker(queue, id, fault);
    return worker ? worker_json(queue, worker) : NULL;
}

json_t *queue_workers(Queue *queue, Page page)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    g_autoptr(GPtrArray) workers = scheduler_workers(queue->scheduler);
    json_t *items = json_array();
    int64_t last = 0;
    unsigned w = 0;
    for (; w < workers->len && (int64_t)json_array_size(items) < page.size; w++) {
        const Worker *worker = workers->pdata[w];
        last = worker->seq;
        if (!page.after || worker->seq < page.after)
            json_array_append_new(items, worker_json(queue, worker));
    }
    return page_json(items, w < workers->len ? last : 0);
}

bool queue_stop_worker(Queue *queue, const char *id, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    const Worker *worker = require_worker(queue, id, fault);
    if (worker)
        queue_tell(queue, worker->route, "stop", NULL);
    return worker != NULL;
}

bool queue_knows_worker(Queue *queue, const char *id)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    return scheduler_worker(queue->scheduler, id) != NULL;
}

void queue_worker_left(Queue *queue, const char *id, const Fault *why)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    scheduler_worker_left(queue->scheduler, id, why, g_get_monotonic_time());
    queue_step(queue);
}
