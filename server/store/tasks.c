#include "server/store/tasks.h"

#include <fcntl.h>

#include <unistd.h>

#include "server/store/jobs.h"
#include "server/store/models.h"

#define SELECT_TASKS                                                                               \
    "SELECT json_object('seq', tasks.seq, 'job', job, 'owner', owner, 'part', part,"               \
    " 'file', (SELECT file FROM datasets WHERE id = train), 'priority', priority,"                 \
    " 'needs', json(needs), 'losses', losses, 'refused_by', refused_by, 'lease', lease,"           \
    " 'worker', tasks.worker, 'local', local) FROM tasks JOIN jobs ON jobs.id = job"

json_t *store_tasks(Store *store, Fault *fault)
{
    db_begin(store->db, DB_READ);
    return end_with(store->db, db_all(store->db, SELECT_TASKS " ORDER BY tasks.seq", NULL), fault);
}

json_t *read_tasks(Db *db, const char *job)
{
    json_auto_t *values = json_pack("{s:s}", "job", job);
    return db_all(db, SELECT_TASKS " WHERE job = :job ORDER BY tasks.seq", values);
}

static json_t *task_values(const Task *task)
{
    return json_pack("{s:I, s:i, s:s, s:s?, s:i, s:i}", "seq", (json_int_t)task->seq, "part",
                     task->part, "job", task->job, "lease", task->lease, "losses", task->losses,
                     "refused_by", task->refused_by);
}

static json_t *task_detail(const Task *task, json_t *detail)
{
    if (task->part)
        json_object_set_new(detail, "part", json_integer(task->part));
    return detail;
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
           "UPDATE tasks SET lease = :new_lease, worker = :worker, local = :local,"
           " attempts = attempts + 1 WHERE seq = :seq",
           values);
    db_run(db,
           "UPDATE jobs SET state = 'running', started_at = ifnull(started_at, :now),"
           " attempts = max(attempts, (SELECT attempts FROM tasks WHERE seq = :seq)),"
           " worker = :worker, device = :device WHERE id = :job",
           values);
    add_event(db, task->job, "started",
              task_detail(
                  task, json_pack("{s:s, s:s}", "worker", worker->id, "device", device->info.id)));
    json_t *order = db_get(db,
                           "SELECT json_object('type', 'task', 'lease', lease, 'spec', json(spec),"
                           " 'train', (SELECT file FROM datasets WHERE id = train),"
                           " 'test', (SELECT file FROM datasets WHERE id = test),"
                           " 'model', tasks.model, 'part', part, 'parts', part_count)"
                           " FROM tasks JOIN jobs ON jobs.id = job WHERE tasks.seq = :seq",
                           values);
    if (task->part == 0 && json_integer_value(json_object_get(order, "parts")) > 0)
        json_object_set_new(order, "outcomes", read_parts(db, task->job));
    return end_with(db, order, fault);
}

static size_t read_file_chunk(const Store *store, const char *name, uint64_t offset, void *out,
                              Fault *fault)
{
    g_autofree char *path = g_build_filename(store->dataset_dir, name, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : pread(file, out, WIRE_CHUNK_BYTES, (off_t)offset);
    if (size < 0)
        fault_errno(fault, "cannot read the dataset's file");
    else if (size == 0)
        fault_set(fault, FAULT_INTERNAL, "dataset_corrupt", "the dataset's file is cut off");
    if (file >= 0)
        close(file);
    return (size_t)MAX(size, 0);
}

size_t store_read_input(Store *store, const Task *task, const char *role, uint64_t offset,
                        void *out, uint64_t *total, Fault *fault)
{
    json_auto_t *values = json_pack("{s:I, s:s}", "seq", (json_int_t)task->seq, "role", role);
    db_begin(store->db, DB_READ);
    json_auto_t *input =
        db_get(store->db,
               "SELECT json_object('file', file, 'bytes', file_bytes) FROM tasks JOIN datasets"
               " ON id = CASE :role WHEN 'train' THEN train WHEN 'test' THEN test END"
               " WHERE tasks.seq = :seq UNION ALL"
               " SELECT json_object('content', content, 'bytes', bytes) FROM tasks JOIN models"
               " ON id = model AND :role = 'model' WHERE tasks.seq = :seq",
               values);
    if (!input)
        fault_set(db_refuse(store->db), FAULT_MALFORMED, "bad_message", "there is no such input");
    if (!db_end(store->db, fault))
        return 0;
    *total = (uint64_t)json_integer_value(json_object_get(input, "bytes"));
    const char *file = json_text(input, "file");
    return file ? read_file_chunk(store, file, offset, out, fault)
                : store_read_chunk(store, json_text(input, "content"), offset, out,
                                   WIRE_CHUNK_BYTES, fault);
}

bool store_note_progress(Store *store, const Task *task, Fault *fault)
{
    db_begin(store->db, DB_WRITE);
    add_event(store->db, task->job, "progress", json_pack("{s:O}", "progress", task->progress));
    return db_end(store->db, fault);
}

static json_t *ending_detail(const Task *task, const Fault *why)
{
    return task_detail(task,
                       json_pack("{s:s*, s:o}", "worker", task->holder, "error", fault_json(why)));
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
           " WHERE id = :job AND part_count = 0",
           values);
    add_event(db, task->job, "requeued", ending_detail(task, why));
    return db_end(db, fault);
}

/* The outcome is :result. */
static void finish_part(Db *db, const json_t *values)
{
    db_run(db, "INSERT INTO parts VALUES (:job, :part, :result)", values);
    db_run(db, "DELETE FROM tasks WHERE seq = :seq", values);
    db_run(db,
           "UPDATE jobs SET progress = json_object('stage', 'searching', 'total', part_count,"
           " 'finished', (SELECT count(*) FROM parts WHERE job = :job)) WHERE id = :job",
           values);
}

bool store_fail_task(Store *store, const Task *task, const Fault *why, Fault *fault)
{
    Db *db = store->db;
    json_auto_t *values = task_values(task);
    json_object_set_new(values, "result", json_pack("{s:o}", "error", fault_json(why)));
    db_begin(db, DB_WRITE_DURABLY);
    require_lease(db, values);
    if (task->part)
        finish_part(db, values);
    else
        abandon_job(db, task->job, "failed", ending_detail(task, why));
    return db_end(db, fault);
}

static void add_payload(Db *db, const WireMessage *message)
{
    if (message->payload_size > 0)
        add_chunk(db, message->lease,
                  json_integer_value(json_object_get(message->header, "offset")), message->payload,
                  message->payload_size);
}

bool store_task_chunk(Store *store, const WireMessage *chunk, Fault *fault)
{
    db_begin(store->db, DB_WRITE);
    add_payload(store->db, chunk);
    return db_end(store->db, fault);
}

static void require_whole_payload(Db *db, const json_t *values)
{
    json_auto_t *whole = db_get(
        db, "SELECT total(length(bytes)) = :payload_bytes FROM chunks WHERE content = :lease",
        values);
    if (!json_integer_value(whole))
        fault_set(db_refuse(db), FAULT_MALFORMED, "bad_message", "a chunk is missing");
}

static void finish_job(Db *db, const char *job, json_t *values)
{
    g_autofree char *model = json_object_get(values, "description") ? new_id("model") : NULL;
    json_object_set_new(values, "model", model ? json_string(model) : json_null());
    require_whole_payload(db, values);
    db_run(db,
           "UPDATE jobs SET state = 'succeeded', finished_at = :now, model = :model,"
           " result = :result, progress = :progress, peak_memory_bytes = :peak_memory_bytes,"
           " device = json_set(device, '$.precision', :precision),"
           " warnings = (SELECT json_group_array(json(value)) FROM ("
           "   SELECT value FROM json_each(warnings) UNION ALL"
           "   SELECT value FROM json_each(:warnings)))"
           " WHERE id = :job",
           values);
    if (model)
        db_run(db,
               "INSERT INTO models (id, owner, name, job, dataset, content, bytes, created_at,"
               " timing, device, description)"
               " SELECT :model, owner, spec ->> 'name', id, dataset, :lease, :payload_bytes, :now,"
               " timing, device, :description FROM timed_jobs WHERE id = :job",
               values);
    else
        db_run(db,
               "UPDATE jobs SET output = :lease, output_bytes = :payload_bytes"
               " WHERE id = :job AND :payload_bytes > 0",
               values);
    db_run(db, "DELETE FROM tasks WHERE seq = :seq", values);
    add_event(db, job, "succeeded", json_pack("{s:s*}", "model", model));
}

bool store_task_result(Store *store, const Task *task, const WireMessage *result, Fault *fault)
{
    Db *db = store->db;
    json_auto_t *values = task_values(task);
    json_object_update_missing(values, result->header);

    db_begin(db, task->part ? DB_WRITE : DB_WRITE_DURABLY); /* a lost part is run again */
    require_lease(db, values);
    db_run(db,
           "UPDATE jobs SET load_s = ifnull(load_s, 0) + :load_s,"
           " train_s = ifnull(train_s, 0) + :train_s WHERE id = :job",
           values);
    if (task->part) {
        finish_part(db, values);
    } else {
        add_payload(db, result);
        finish_job(db, task->job, values);
    }
    return db_end(db, fault);
}
