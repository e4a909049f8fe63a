#include "server/queue/scheduler.h"

#include <math.h>

#include "server/queue/scheduler_state.h"

#define RETRY_RECORDING G_TIME_SPAN_SECOND
#define REVIEW_PERIOD (100 * G_TIME_SPAN_MILLISECOND) /* of a task's wait for a faster worker */
#define RESTART_ALLOWANCE (5 * G_TIME_SPAN_MINUTE)    /* for a worker that has gone to come back */

static void worker_free(void *pointer)
{
    Worker *worker = pointer;
    g_free(worker->id);
    g_free(worker->key);
    json_decref(worker->cached);
    g_free(worker->lease);
    json_decref(worker->about);
    json_decref(worker->order);
    g_bytes_unref(worker->route);
    g_free(worker);
}

static void replace_text(char **text, const char *with)
{
    char *copy = g_strdup(with);
    g_free(*text);
    *text = copy;
}

Scheduler *scheduler_new(const SchedulerRules *rules, const SchedulerPort *port, int64_t now)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){
        .rules = *rules,
        .port = *port,
        .backlog = backlog_new(),
        .leases = g_hash_table_new(g_str_hash, g_str_equal),
        .workers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, worker_free),
        .stepped_at = now,
        .review_at = INT64_MAX,
        .departure_at = now,
        .complete_at = now + rules->lease_timeout,
    };
    return scheduler;
}

void scheduler_free(Scheduler *scheduler)
{
    g_hash_table_destroy(scheduler->workers);
    g_hash_table_destroy(scheduler->leases);
    backlog_free(scheduler->backlog);
    g_free(scheduler);
}

Task *scheduler_leased(const Scheduler *scheduler, const char *lease)
{
    return lease ? g_hash_table_lookup(scheduler->leases, lease) : NULL;
}

const GPtrArray *scheduler_job_tasks(const Scheduler *scheduler, const char *job)
{
    return backlog_job_tasks(scheduler->backlog, job);
}

const Worker *scheduler_worker(const Scheduler *scheduler, const char *id)
{
    const Worker *worker = g_hash_table_lookup(scheduler->workers, id);
    return worker && !worker->gone ? worker : NULL;
}

static int newest_first(const void *left, const void *right)
{
    const Worker *a = *(Worker *const *)left, *b = *(Worker *const *)right;
    return (a->seq < b->seq) - (a->seq > b->seq);
}

GPtrArray *scheduler_workers(const Scheduler *scheduler)
{
    GPtrArray *connected = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->workers);
    for (Worker *worker; g_hash_table_iter_next(&each, NULL, (void **)&worker);)
        if (!worker->gone)
            g_ptr_array_add(connected, worker);
    g_ptr_array_sort(connected, newest_first);
    return connected;
}

static bool is_free(const Scheduler *scheduler, const Worker *worker)
{
    return worker->idle && !worker->resting && !scheduler_leased(scheduler, worker->lease);
}

Fleet current_fleet(const Scheduler *scheduler)
{
    GPtrArray *connected = scheduler_workers(scheduler);
    Fleet fleet = {
        .connected = connected,
        .idle = g_ptr_array_new(),
        .wait_s = g_new(double, connected->len),
        .experience = &scheduler->experience,
        .cpu_expected = scheduler->rules.cpu_expected,
        .cpu_wait_s = forecast_overrun(scheduler->departure_at, scheduler->stepped_at),
        .complete = !scheduler->complete_at,
    };
    for (unsigned w = 0; w < connected->len; w++) {
        Worker *worker = connected->pdata[w];
        bool free = is_free(scheduler, worker);
        if (free)
            g_ptr_array_add(fleet.idle, worker);
        fleet.wait_s[w] = free || worker->resting ? INFINITY : time_until_free(scheduler, worker);
    }
    return fleet;
}

void fleet_clear(Fleet *fleet)
{
    g_ptr_array_unref(fleet->connected);
    g_ptr_array_unref(fleet->idle);
    g_free(fleet->wait_s);
}

static void begin_lease(Scheduler *scheduler, Task *task, int64_t now)
{
    task->leased_at = task->progress_noted_at = now;
    task->unstored = 0;
    task->resumed_s = 0;
    task->expires_at = now + scheduler->rules.lease_timeout;
    g_hash_table_insert(scheduler->leases, task->lease, task);
}

static void end_lease(Scheduler *scheduler, Task *task)
{
    if (task->lease)
        g_hash_table_remove(scheduler->leases, task->lease);
    g_clear_pointer(&task->lease, g_free);
    g_clear_pointer(&task->progress, json_decref);
    scheduler->needs_dispatch = true;
}

void scheduler_add(Scheduler *scheduler, const Task *recorded, int64_t now)
{
    Task *task = backlog_add(scheduler->backlog, recorded);
    task->queued_at = now;
    if (task->lease)
        begin_lease(scheduler, task, now);
    scheduler->needs_dispatch = true;
}

void scheduler_remove_job(Scheduler *scheduler, const char *job)
{
    const GPtrArray *tasks = scheduler_job_tasks(scheduler, job);
    for (unsigned t = 0; tasks && t < tasks->len; t++)
        end_lease(scheduler, tasks->pdata[t]);
    backlog_remove_job(scheduler->backlog, job);
}

/* Another device has done the task that this worker's device got wrong. */
static void order_quarantine(Scheduler *scheduler, const Task *task)
{
    Worker *worker = g_hash_table_lookup(scheduler->workers, task->dispute->worker);
    if (!worker || g_str_equal(worker->id, task->holder) || worker->quarantined || worker->order)
        return;
    Fault why;
    fault_set(&why, ERR_AUDIT_FAILED,
              "%s computed wrongly: it failed the audit of a task that then passed on %s",
              worker->device.info.id, task->holder);
    worker->order = json_pack("{s:s, s:o}", "type", "quarantine", "error", fault_json(&why));
    worker->resting = true;
}

void scheduler_complete(Scheduler *scheduler, Task *task)
{
    if (task->dispute)
        order_quarantine(scheduler, task);
    /* Its next task need not wait for it to say that it is idle. */
    Worker *worker = g_hash_table_lookup(scheduler->workers, task->holder);
    if (worker)
        worker->idle = true;
    end_lease(scheduler, task);
    backlog_remove(scheduler->backlog, task);
}

/* Only more work than ever before is progress. Otherwise a task that crashes its worker, and whose
 * checkpoints cannot be used, would be tried for ever. */
void scheduler_checkpoint_saved(Task *task, double saved_s)
{
    task->progressed |= saved_s > task->saved_s;
    task->saved_s = MAX(task->saved_s, saved_s);
}

static Dispute *dispute_new(const Worker *worker)
{
    Dispute *dispute = g_new(Dispute, 1);
    g_strlcpy(dispute->worker, worker->id, sizeof dispute->worker);
    g_strlcpy(dispute->backend, worker->device.backend, sizeof dispute->backend);
    return dispute;
}

/* Enters the fault in the task's history, and says whether to try again. */
static bool deserves_retry(const Scheduler *scheduler, Task *task, const Fault *why)
{
    FaultKind kind = why->kind;
    if (kind == FAULT_CANCELLED) /* handed back: no fault of the task's */
        return true;
    if (kind == FAULT_DEVICE || kind == FAULT_INTERNAL)
        return task->progressed || ++task->losses <= MAX_RETRIES;

    const Worker *worker = g_hash_table_lookup(scheduler->workers, task->holder);
    if (!worker)
        return false;
    if (kind == FAULT_UNSUITED || kind == FAULT_NO_MEMORY)
        task->refused_by |= backend_bit(worker->device.backend);
    else if (why->error == ERR_AUDIT_DISPUTED && !task->dispute)
        task->dispute = dispute_new(worker);
    else
        return false;
    g_auto(Fleet) fleet = current_fleet(scheduler);
    return task_has_prospect(&fleet, task);
}

void scheduler_attempt_failed(Scheduler *scheduler, Task *task, const Fault *why, int64_t now)
{
    const SchedulerPort *port = &scheduler->port;
    Task after = *task;
    bool retry = deserves_retry(scheduler, &after, why);
    Fault verdict = *why;
    if (after.losses > MAX_RETRIES)
        fault_prefix(&verdict, "gave up after %d retries", MAX_RETRIES);

    if (!(retry ? port->requeue : port->fail)(port->context, &after, &verdict)) {
        if (!task->dispute)
            g_free(after.dispute);
        task->expires_at = MAX(task->expires_at, now + RETRY_RECORDING);
        return;
    }
    *task = after;
    end_lease(scheduler, task);
    (retry ? backlog_return : backlog_remove)(scheduler->backlog, task);
}

void scheduler_result_unstored(Scheduler *scheduler, Task *task, const Fault *why, int64_t now)
{
    /* Counting starts again, since a chunk that found no space is later found missing. */
    task->unstored = why->kind == FAULT_NO_SPACE ? 0 : task->unstored + 1;
    if (task->unstored < MAX_UNSTORED)
        return;
    Fault verdict;
    fault_set(&verdict, ERR_RESULT_NOT_STORED, "cannot store the result: %s", why->message);
    scheduler_attempt_failed(scheduler, task, &verdict, now);
}

static Worker *find_or_add_worker(Scheduler *scheduler, const char *id, int64_t now)
{
    Worker *worker = g_hash_table_lookup(scheduler->workers, id);
    if (!worker) {
        worker = g_new(Worker, 1);
        *worker = (Worker){
            .id = g_strdup(id), .seq = ++scheduler->arrivals, .heard_at = now, .ready_at = now};
        g_hash_table_insert(scheduler->workers, worker->id, worker);
    }
    return worker;
}

void scheduler_hear(Scheduler *scheduler, const Worker *status, int64_t now)
{
    Worker *worker = find_or_add_worker(scheduler, status->id, now);
    if (worker->gone)
        return;
    if (status->quarantined)
        g_clear_pointer(&worker->order, json_decref);
    bool resting = status->resting || worker->order;
    scheduler->needs_dispatch |= (status->idle && !worker->idle) || resting != worker->resting;
    worker->device = status->device;
    worker->rates = status->rates;
    worker->local = status->local;
    worker->idle = status->idle;
    worker->resting = resting;
    worker->quarantined = status->quarantined;
    replace_text(&worker->key, status->key);
    json_decref(worker->cached);
    worker->cached = json_incref(status->cached);
    worker->heard_at = now;
    if (status->idle || status->lease)
        worker->ready_at = now;
    json_decref(worker->about);
    worker->about = json_incref(status->about);
    g_bytes_unref(worker->route);
    worker->route = status->route ? g_bytes_ref(status->route) : NULL;

    Task *task = scheduler_leased(scheduler, status->lease);
    if (!task)
        return;
    task->expires_at = now + scheduler->rules.lease_timeout;
    if (!scheduler_leased(scheduler, worker->lease))
        replace_text(&worker->lease, status->lease);
}

/* Those of one holder, or of any if that is NULL, which expire by the given time. */
static void end_leases(Scheduler *scheduler, const char *holder, int64_t by, const Fault *why,
                       int64_t now)
{
    g_autoptr(GList) leased = g_hash_table_get_values(scheduler->leases);
    for (GList *each = leased; each; each = each->next) {
        Task *task = each->data;
        if (task->expires_at <= by && (!holder || g_str_equal(task->holder, holder)))
            scheduler_attempt_failed(scheduler, task, why, now);
    }
}

static void note_departure(Scheduler *scheduler, int64_t now)
{
    scheduler->departure_at = now;
    scheduler->complete_at = now + RESTART_ALLOWANCE;
    scheduler->needs_dispatch = true;
}

void scheduler_worker_left(Scheduler *scheduler, const char *id, const Fault *why, int64_t now)
{
    Worker *worker = find_or_add_worker(scheduler, id, now);
    worker->gone = true;
    worker->heard_at = now;
    note_departure(scheduler, now);
    end_leases(scheduler, id, INT64_MAX, why, now);
}

/* Time in which the server itself stood still is not held against anyone. */
static void extend_deadlines(Scheduler *scheduler, int64_t pause)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->leases);
    for (Task *task; g_hash_table_iter_next(&each, NULL, (void **)&task);)
        task->expires_at += pause;
    g_hash_table_iter_init(&each, scheduler->workers);
    for (Worker *worker; g_hash_table_iter_next(&each, NULL, (void **)&worker);)
        worker->heard_at += pause;
}

static void expire(Scheduler *scheduler, int64_t now)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->workers);
    for (Worker *worker; g_hash_table_iter_next(&each, NULL, (void **)&worker);)
        if (now - worker->heard_at >= scheduler->rules.lease_timeout) {
            g_hash_table_iter_remove(&each);
            note_departure(scheduler, now);
        }
    if (scheduler->complete_at && now >= scheduler->complete_at) {
        scheduler->complete_at = 0;
        scheduler->needs_dispatch = true;
    }

    Fault why;
    fault_set(&why, ERR_WORKER_LOST, "the worker stopped answering");
    end_leases(scheduler, NULL, now, &why, now);
}

static bool grant(Scheduler *scheduler, Task *task, Worker *worker, int64_t now)
{
    char *lease = scheduler->port.lease(scheduler->port.context, task, worker);
    if (!lease)
        return false;
    backlog_start(scheduler->backlog, task);
    task->lease = lease;
    task->progressed = false;
    replace_text(&task->holder, worker->id);
    begin_lease(scheduler, task, now);
    replace_text(&worker->lease, lease);
    worker->idle = false;
    return true;
}

typedef struct {
    Fleet *fleet;
    Worker *worker; /* for the last task that could start */
} Choice;

static bool can_start(void *context, const Task *task, size_t alike)
{
    Choice *choice = context;
    Worker *worker = place_task(choice->fleet, task, alike);
    if (worker)
        choice->worker = worker;
    return worker != NULL;
}

static Task *next_task(const Scheduler *scheduler, Choice *choice)
{
    const GPtrArray *idle = choice->fleet->idle;
    unsigned backends = 0;
    for (unsigned w = 0; w < idle->len; w++)
        backends |= backend_bit(((const Worker *)idle->pdata[w])->device.backend);
    return backends ? backlog_next(scheduler->backlog, backends, can_start, choice) : NULL;
}

static void dispatch(Scheduler *scheduler, int64_t now)
{
    for (;;) {
        g_auto(Fleet) fleet = current_fleet(scheduler);
        Choice choice = {.fleet = &fleet};
        Task *task = next_task(scheduler, &choice);
        if (!task) {
            scheduler->needs_dispatch = false;
            scheduler->review_at = fleet.passed_over ? now + REVIEW_PERIOD : INT64_MAX;
            return;
        }
        if (!grant(scheduler, task, choice.worker, now)) {
            scheduler->dispatch_at = now + RETRY_RECORDING;
            return;
        }
    }
}

void scheduler_step(Scheduler *scheduler, int64_t now)
{
    int64_t pause = now - scheduler->stepped_at;
    scheduler->stepped_at = now;
    if (pause > scheduler->rules.lease_timeout / 2)
        extend_deadlines(scheduler, pause);
    expire(scheduler, now);
    if ((scheduler->needs_dispatch || now >= scheduler->review_at) && now >= scheduler->dispatch_at)
        dispatch(scheduler, now);
}

json_t *scheduler_why_waiting(const Scheduler *scheduler, const Task *task)
{
    g_auto(Fleet) fleet = current_fleet(scheduler);
    size_t position = backlog_position(scheduler->backlog, task->job);
    bool could_start = place_task(&fleet, task, 1);
    if (could_start && (!position || scheduler->stepped_at >= scheduler->dispatch_at))
        return NULL;
    json_t *why = could_start
                      ? waiting_json(WAIT_NOT_RECORDED, "the server cannot write to its database")
                      : explain_wait(&fleet, task);
    if (position)
        json_object_set_new(why, "position", json_integer((json_int_t)position));
    return why;
}
