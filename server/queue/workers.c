/* The connected workers, as the API sees them. */
#include "server/queue/state.h"

static json_t *worker_json(const Queue *queue, const Account *account, const Worker *worker)
{
    const Task *task = scheduler_leased(queue->scheduler, worker->lease);
    bool visible = task && (account->sees_all || g_str_equal(task->owner, account->owner));
    json_t *json =
        json_pack("{s:s, s:s?, s:b, s:s?, s:o, s:o}", "id", worker->id, "job",
                  visible ? task->job : NULL, "local", worker->local, "public_key", worker->key,
                  "device", device_json(&worker->device.info), "rates", rates_json(&worker->rates));
    if (!worker->resting)
        json_object_set_new(json, "state", json_string(worker->idle && !task ? "idle" : "busy"));
    json_auto_t *about = json_deep_copy(worker->about);
    json_object_update_missing(json, about);
    return json;
}

static const Worker *require_worker(const Queue *queue, const char *id, Fault *fault)
{
    const Worker *worker = scheduler_worker(queue->scheduler, id);
    if (!worker)
        fault_set(fault, ERR_WORKER_NOT_FOUND, "no worker \"%.100s\" is connected", id);
    return worker;
}

json_t *queue_worker(Queue *queue, const Account *account, const char *id, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    const Worker *worker = require_worker(queue, id, fault);
    return worker ? worker_json(queue, account, worker) : NULL;
}

json_t *queue_workers(Queue *queue, const Account *account, Page page)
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
            json_array_append_new(items, worker_json(queue, account, worker));
    }
    return page_json(items, w < workers->len ? last : 0);
}

bool queue_order_worker(Queue *queue, const char *id, json_t *order, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    const Worker *worker = require_worker(queue, id, fault);
    bool ordered = worker && drain_record(queue, id, json_text(order, "type"), fault);
    if (ordered)
        router_send(queue->router, worker->route, wire_encode(order));
    json_decref(order);
    return ordered;
}

void queue_revoke_key(Queue *queue, const char *public_key)
{
    Fault why;
    fault_set(&why, ERR_KEY_REVOKED, "the worker's key was revoked");
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    g_autoptr(GPtrArray) workers = scheduler_workers(queue->scheduler);
    for (unsigned w = 0; w < workers->len; w++) {
        const Worker *worker = workers->pdata[w];
        if (g_strcmp0(worker->key, public_key) == 0) {
            queue_tell(queue, worker->route, "revoked", NULL);
            scheduler_worker_left(queue->scheduler, worker->id, &why, g_get_monotonic_time());
        }
    }
    queue_step(queue);
}

bool queue_knows_worker(Queue *queue, const char *id)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    return scheduler_worker(queue->scheduler, id) != NULL;
}

void queue_worker_left(Queue *queue, const char *id, const Fault *why)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    g_hash_table_remove(queue->own_workers, id);
    scheduler_worker_left(queue->scheduler, id, why, g_get_monotonic_time());
    queue_step(queue);
}
