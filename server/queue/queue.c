#include "server/queue/queue.h"

#include <math.h>

#include "core/program/log.h"
#include "server/queue/forecast.h"
#include "server/queue/state.h"

/* `task` has what all the job's tasks share. */
static bool take_task(Queue *queue, Task task, json_t *row, Fault *fault)
{
    json_int_t seq;
    json_t *lease, *holder, *local;
    int progressed;
    if (!wire_unpack(row, fault, "[I, i, i, i, o, o, o, F, i]", &seq, &task.part, &task.losses,
                     &task.refused_by, &lease, &holder, &local, &task.saved_s, &progressed))
        return false;
    task.seq = seq;
    task.progressed = progressed;
    task.lease = (char *)json_string_value(lease);
    task.holder = (char *)json_string_value(holder);

    int64_t now = g_get_monotonic_time();
    scheduler_add(queue->scheduler, &task, now);
    if (json_integer_value(local)) {
        Fault why;
        fault_set(&why, ERR_SERVER_LOST, "the server ended without warning");
        scheduler_worker_left(queue->scheduler, task.holder, &why, now);
    }
    return true;
}

/* Takes what store_job_tasks() gives, which is NULL after a fault. */
static bool take_job(Queue *queue, json_t *given, Fault *fault)
{
    json_auto_t *job = given;
    if (!job)
        return false;
    Task task = {0};
    json_int_t priority = 0;
    json_t *needs, *rows;
    bool taken = wire_unpack(job, fault, "{s:s, s:s, s:s, s:I, s:o, s:o}", "job", &task.job,
                             "owner", &task.owner, "file", &task.file, "priority", &priority,
                             "needs", &needs, "tasks", &rows) &&
                 job_needs_parse(needs, &task.needs, fault);
    task.priority = priority;
    for (size_t r = 0; taken && r < json_array_size(rows); r++)
        taken = take_task(queue, task, json_array_get(rows, r), fault);
    return taken || fault_prefix(fault, "cannot read the queue");
}

void queue_take_round(Queue *queue, json_t *tasks)
{
    Fault fault;
    if (tasks && !take_job(queue, json_incref(tasks), &fault))
        fault_log(&fault);
}

static bool take_stored_jobs(Queue *queue, Fault *fault)
{
    json_auto_t *ids = store_active_jobs(queue->store, fault);
    bool taken = ids != NULL;
    for (size_t j = 0; taken && j < json_array_size(ids); j++) {
        const char *id = json_string_value(json_array_get(ids, j));
        taken = take_job(queue, store_job_tasks(queue->store, id, fault), fault);
    }
    return taken;
}

static bool open_to_workers(Queue *queue, const QueueOptions *options, Fault *fault)
{
    const RouterHandler handler = protocol_handler(queue);
    queue->router = router_new(queue->store->directory, queue->store->lock, &handler, fault);
    if (!queue->router || !options->tcp_endpoint)
        return queue->router != NULL;
    queue->tcp_endpoint =
        router_listen(queue->router, options->tcp_endpoint, options->secret_key, fault);
    return queue->tcp_endpoint != NULL;
}

Queue *queue_new(Store *store, Metrics *metrics, const QueueOptions *options, Fault *fault)
{
    Queue *queue = g_new0(Queue, 1);
    g_mutex_init(&queue->lock);
    g_cond_init(&queue->job_ended);
    const SchedulerPort port = protocol_port(queue);
    queue->store = store;
    queue->metrics = metrics;
    queue->checkpoint_every_s = (double)options->checkpoint_every / G_TIME_SPAN_SECOND;
    queue->intake = intake_new(store);
    queue->own_workers = own_workers_new();
    queue->scheduler = scheduler_new(&options->rules, &port, g_get_monotonic_time());
    if (!open_to_workers(queue, options, fault) || !take_stored_jobs(queue, fault)) {
        queue_free(queue);
        return NULL;
    }
    router_start(queue->router);
    return queue;
}

void queue_free(Queue *queue)
{
    if (queue->router) /* its thread uses the pointer until it has ended */
        router_free(queue->router);
    intake_free(queue->intake);
    scheduler_free(queue->scheduler);
    g_hash_table_destroy(queue->own_workers);
    g_cond_clear(&queue->job_ended);
    g_mutex_clear(&queue->lock);
    g_free(queue->tcp_endpoint);
    g_free(queue);
}

const char *queue_endpoint(const Queue *queue)
{
    return router_endpoint(queue->router);
}

const char *queue_tcp_endpoint(const Queue *queue)
{
    return queue->tcp_endpoint;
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
    if (!store_replayed_job(queue->store, job, &id, fault))
        return NULL;
    if (id)
        return g_steal_pointer(&id);

    id = new_id("job");
    if (!take_job(queue, store_add_job(queue->store, id, job, fault), fault))
        return NULL;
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
    if (tasks)
        metrics_count(queue->metrics, COUNT_JOBS_ENDED, "cancelled");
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

/* {remaining_s, progress} or {waiting}, or NULL if the store knows all. */
static json_t *live_members(Queue *queue, const char *job)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    const GPtrArray *tasks = scheduler_job_tasks(queue->scheduler, job);
    if (!tasks)
        return NULL;
    const Task *task = tasks->pdata[0];
    double left_s = scheduler_time_left(queue->scheduler, job, g_get_monotonic_time());
    return isnan(left_s)
               ? json_pack("{s:o?}", "waiting", scheduler_why_waiting(queue->scheduler, task))
               : json_pack("{s:o, s:o*}", "remaining_s", seconds_json(left_s), "progress",
                           json_deep_copy(task->progress));
}

/* Documents may be large, so they are read without the lock. */

GBytes *queue_job(Queue *queue, const char *id, Fault *fault)
{
    json_auto_t *live = live_members(queue, id);
    return store_job_text(queue->store, id, live, fault);
}

json_t *queue_jobs(Queue *queue, json_t *filters, Page page, Fault *fault)
{
    json_t *jobs = store_items(queue->store, ITEM_JOB, filters, page, fault);
    json_t *items = json_object_get(jobs, "items");
    for (size_t j = 0; j < json_array_size(items); j++) {
        json_t *job = json_array_get(items, j);
        json_auto_t *live = live_members(queue, json_text(job, "id"));
        json_object_update(job, live);
    }
    return jobs;
}

double queue_forecast(Queue *queue, const char *owner, const JobNeeds *needs, json_t *details)
{
    const Task task = {.owner = (char *)owner, .needs = *needs};
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    if (details) {
        json_t *why = scheduler_why_waiting(queue->scheduler, &task);
        json_object_set_new(details, "waiting", why ? why : json_null());
    }
    return scheduler_estimate(queue->scheduler, &task, details);
}
