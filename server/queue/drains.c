/* A worker's process remembers that it is drained, but the server's own workers end with it. So the
 * store remembers for them, by the slot that the supervisor starts each one in. */
#include "core/program/log.h"
#include "server/queue/state.h"

typedef struct {
    char *slot;
    bool awaits_drain; /* its slot was drained when it started */
} OwnWorker;

static void own_worker_free(void *pointer)
{
    OwnWorker *own = pointer;
    g_free(own->slot);
    g_free(own);
}

GHashTable *own_workers_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, own_worker_free);
}

void queue_expect_worker(Queue *queue, const char *id, const char *slot)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    Fault fault;
    json_auto_t *drained = db_read(queue->store->db, "SELECT 1 FROM drains WHERE slot = :slot",
                                   json_pack("{s:s}", "slot", slot), &fault);
    if (!drained)
        fault_log(&fault);
    OwnWorker *own = g_new(OwnWorker, 1);
    *own = (OwnWorker){g_strdup(slot), json_is_integer(drained)};
    g_hash_table_insert(queue->own_workers, g_strdup(id), own);
}

bool drain_record(Queue *queue, const char *id, const char *order, Fault *fault)
{
    OwnWorker *own = g_hash_table_lookup(queue->own_workers, id);
    if (!own || g_str_equal(order, "stop"))
        return true;
    json_auto_t *values = json_pack("{s:s}", "slot", own->slot);
    Db *db = db_begin(queue->store->db, DB_WRITE_DURABLY);
    db_run(db,
           g_str_equal(order, "drain") ? "INSERT OR IGNORE INTO drains VALUES (:slot)"
                                       : "DELETE FROM drains WHERE slot = :slot",
           values);
    if (!db_end(db, fault))
        return false;
    own->awaits_drain = false;
    return true;
}

const char *drain_restore(Queue *queue, const char *id, GBytes *route, const char *state)
{
    const OwnWorker *own = g_hash_table_lookup(queue->own_workers, id);
    bool serves = g_str_equal(state, "idle") || g_str_equal(state, "busy");
    if (!own || !own->awaits_drain || !serves)
        return state;
    json_auto_t *order = json_pack("{s:s, s:f}", "type", "drain", "deadline_s", 0.0);
    router_send(queue->router, route, wire_encode(order));
    return "drained";
}
