#include "server/store/tasks.h"

#include "server/store/jobs.h"
#include "server/store/models.h"

json_t *store_tasks(Store *store, Fault *fault)
{
    db_begin(store->db, DB_READ);
    json_t *tasks = db_all(store->db,
                           "SELECT json_object('seq', seq, 'job', job, 'priority', priority,"
                           " 'needs', json(needs), 'losses', losses, 'refused_by', refused_by,"
                           " 'lease', lease, 'worker', worker, 'local', local) FROM tasks",
                           NULL);
    return end_with(store->db, tasks, fault);
}

static json_t *task_values(const Task *task)
{
    return json_pack("{s:I, s:s, s:s?, s:i, s:i}", "seq", (json_int_t)task->seq, "job", task->job,
                     "lease", task->lease, "losses", task->losses, "refused_by", task->refused_by);
}

/* The scheduler has checked already; the database has the last word. */
static void require_lease(Db *db, const json_t *values)
{
    json_auto_t *held =
        db_get(db, "SELECT seq FROM tasks WHERE seq = :seq AND lease IS :lease", values);
    if (!held)
        fault_set(db_refuse(db), FAULT_CONFLICT, "stale_lease", "the lease has ended");
}

json_t *store_lease_task(Store *store, const Task *task, const char *lease, const Worker *worker,
                         Fault *fault)
{
    Db *db = store->db;
    const Device *device = &worker->device;
    json_auto_t *values = task_values(task);
    json_object_update_new(values,
                           json_pack("{s:s, s:s, s:b, s:{s:s, s:s, s:o, s:b}}", "new_lease", lease,
                                     "worker", worker->id, "local", worker->local, "device", "id",
                                     device->info.id, "backend", device->backend, "name",
                                     json_lenient_string(device->info.name), "simulated",
                                     device->info.simulated));

    /* If a power cut undoes this, the task is simply queued again. */
    db_begin(db, DB_WRITE);
    require_lease(db, values);
    db_run(db,
           "UPDATE tasks SET lease = :new_lease, worker = :worker, local = :local WHERE seq = :seq",
           values);
    db_run(db,
           "UPDATE jobs SET state = 'running', attempts = attempts + 1, started_at = :now,"
           " worker = :worker, device = :device WHERE id = :job",
           values);
    add_event(db, task->job, "started",
              json_pack("{s:s, s:s}", "worker", worker->id, "device", device->info.id));
    json_t *order = db_get(db,
                           "SELECT json_object('type', 'task', 'lease', lease, 'spec', json(spec),"
                           " 'train', (SELECT file FROM datasets WHERE id = train),"
                           " 'test', (SELECT file FROM datasets WHERE id = test))"
                           " FROM tasks JOIN jobs ON jobs.id = job WHERE tasks.seq = :seq",
                           values);
    return end_with(db, order, fault);
}

bool store_note_progress(Store *store, const Task *task, Fault *fault)
{
    db_begin(store->db, DB_WRITE);
    add_event(store->db, task->job, "progress", json_pack("{s:O}", "progress", task->progress));
    return db_end(store->db, fault);
}

static json_t *ending_detail(const Task *task, const Fault *why)
{
    return json_pack("{s:s*, s:o}", "worker", task->holder, "error", fault_json(why));
}

bool store_requeue_task(Store *store, const Task *task, const Fault *why, Fault *fault)
{
    Db *db = store->db;
    json_auto_t *values = task_values(task);
    db_begin(db, DB_WRITE_DURABLY);
    require_lease(db, values);
    db_run(db, "DELETE FROM chunks WHERE content = :lease", values);
    db_run(db,
           "UPDATE tasks SET lease = NULL, worker = NULL, local = NULL, losses = :losses,"
           " refused_by = :refused_by WHERE seq = :seq",
           values);
    db_run(db,
           "UPDATE jobs SET state = 'queued', started_at = NULL, worker = NULL, device = NULL"
           " WHERE id = :job",
           values);
    add_event(db, task->job, "requeued", ending_detail(task, why));
    return db_end(db, fault);
}

bool store_fail_task(Store *store, const Task *task, const Fault *why, Fault *fault)
{
    json_auto_t *values = task_values(task);
    db_begin(store->db, DB_WRITE_DURABLY);
    require_lease(store->db, values);
    abandon_job(store->db, task->job, "failed", ending_detail(task, why));
    return db_end(store->db, fault);
}

static void add_payload(Db *db, const WireMessage *message)
{
    add_chunk(db, message->lease, json_integer_value(json_object_get(message->header, "offset")),
              message->payload, message->payload_size);
}

bool store_task_chunk(Store *store, const WireMessage *chunk, Fault *fault)
{
    db_begin(store->db, DB_WRITE);
    add_payload(store->db, chunk);
    return db_end(store->db, fault);
}

static void require_whole_model(Db *db, const json_t *values)
{
    json_auto_t *whole = db_get(
        db, "SELECT sum(length(bytes)) = :model_bytes FROM chunks WHERE content = :lease", values);
    if (!json_integer_value(whole))
        fault_set(db_refuse(db), FAULT_MALFORMED, "bad_message", "part of the model is missing");
}

bool store_task_result(Store *store, const Task *task, const WireMessage *result, Fault *fault)
{
    Db *db = store->db;
    g_autofree char *model = new_id("model");
    json_auto_t *values = task_values(task);
    json_object_set_new(values, "model", json_string(model));
    json_object_update_missing(values, result->header);

    db_begin(db, DB_WRITE_DURABLY);
    require_lease(db, values);
    add_payload(db, result);
    require_whole_model(db, values);
    db_run(db,
           "UPDATE jobs SET state = 'succeeded', finished_at = :now, model = :model,"
           " result = :result, progress = :progress, load_s = :load_s, train_s = :train_s,"
           " peak_memory_bytes = :peak_memory_bytes,"
           " device = json_set(device, '$.precision', :precision),"
           " warnings = (SELECT json_group_array(json(value)) FROM ("
           "   SELECT value FROM json_each(warnings) UNION ALL"
           "   SELECT value FROM json_each(:warnings)))"
           " WHERE id = :job",
           values);
    db_run(db,
           "INSERT INTO models"
           " (id, name, job, dataset, content, bytes, created_at, timing, device, description)"
           " SELECT :model, spec ->> 'name', id, spec ->> 'dataset', :lease, :model_bytes, :now,"
           " timing, device, :description FROM timed_jobs WHERE id = :job",
           values);
    db_run(db, "DELETE FROM tasks WHERE seq = :seq", values);
    add_event(db, task->job, "succeeded", json_pack("{s:s}", "model", model));
    return db_end(db, fault);
}
