#include "server/queue/record.h"

#include <assert.h>

#include "server/queue/forecast.h"
#include "server/store/aliases.h"
#include "server/store/datasets.h"
#include "server/store/jobs.h"
#include "server/store/parts.h"
#include "server/store/space.h"

static_assert(CONTENT_CHUNK_BYTES == WIRE_CHUNK_BYTES, "a worker fetches a model chunk by chunk");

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
    if (!db_get_number(db, "SELECT 1 FROM tasks WHERE seq = :seq AND lease IS :lease", values))
        fault_set(db_refuse(db), ERR_STALE_LEASE, "the lease has ended");
}

/* A part is one fold at one gamma. It goes out as a search of its own settings alone, so that its
 * cost does not grow with the number of the others. */
static void narrow_to_part(json_t *order, unsigned part, json_t *plan)
{
    json_t *spec = json_object_get(order, "spec"), *search = json_object_get(spec, "search");
    if (plan) {
        json_object_set(spec, "search", json_object_get(plan, "search"));
        json_object_set(order, "part", json_object_get(plan, "fold"));
        return;
    }
    size_t folds = MAX(json_count(spec, "folds"), 1);
    json_t *gamma = json_array_get(json_object_get(search, "gamma"), (part - 1) / folds);
    if (gamma)
        json_object_set_new(search, "gamma", json_pack("[O]", gamma));
    json_object_set_new(order, "part", json_integer((json_int_t)((part - 1) % folds) + 1));
}

static json_t *read_order(Db *db, const Task *task, const json_t *values)
{
    json_t *order =
        db_get(db,
               "SELECT json_object('type', 'task', 'lease', lease, 'model', tasks.model,"
               " 'train', (SELECT file FROM datasets WHERE id = train),"
               " 'test', (SELECT file FROM datasets WHERE id = test),"
               " 'live_model', live_model, 'warm_start', warm_start,"
               " 'trusts_sums', (SELECT NOT json_extract(description, '$.imported') FROM models"
               "                 WHERE id = warm_start),"
               " 'checkpoint', checkpoint, 'part', 0, 'spec', json(spec))"
               " FROM tasks JOIN jobs ON jobs.id = job WHERE tasks.seq = :seq",
               values);
    json_auto_t *plan = task->part ? read_plan(db, task->job, task->part) : NULL;
    if (task->part)
        narrow_to_part(order, task->part, plan);
    json_auto_t *outcomes = task->part ? NULL : read_parts(db, task->job);
    if (json_array_size(outcomes) > 0)
        json_object_set(order, "outcomes", outcomes);
    return order;
}

json_t *record_lease(Store *store, const Task *task, const char *lease, const Worker *worker,
                     Fault *fault)
{
    const Device *device = &worker->device;
    json_auto_t *values = task_values(task);
    json_object_update_new(values,
                           json_pack("{s:s, s:s, s:b, s:{s:s, s:s, s:o, s:b}}", "new_lease", lease,
                                     "worker", worker->id, "local", worker->local, "device", "id",
                                     device->info.id, "backend", device->backend, "name",
                                     json_lenient_string(device->info.name), "simulated",
                                     device->info.simulated));

    /* If a power cut undoes this, the task is simply queued again. */
    Db *db = db_begin(store->db, DB_WRITE);
    require_lease(db, values);
    db_run(db,
           "UPDATE tasks SET lease = :new_lease, worker = :worker, local = :local,"
           " attempts = attempts + 1, progressed = 0, resumed = 0 WHERE seq = :seq",
           values);
    db_run(db,
           "UPDATE jobs SET state = 'running', started_at = ifnull(started_at, :now),"
           " attempts = max(attempts, (SELECT attempts FROM tasks WHERE seq = :seq)),"
           " worker = :worker, device = :device WHERE id = :job",
           values);
    add_event(db, task->job, "started",
              task_detail(
                  task, json_pack("{s:s, s:s}", "worker", worker->id, "device", device->info.id)));
    return db_end_with(db, read_order(db, task, values), fault);
}

static GBytes *read_model_chunk(Store *store, const char *id, uint64_t offset, Fault *fault)
{
    g_autoptr(Content) model = store_open_model(store, id, fault);
    return model ? content_chunk(model, offset, fault) : NULL;
}

GBytes *task_read_input(Store *store, const Task *task, const char *role, uint64_t offset,
                        uint64_t *total, Fault *fault)
{
    json_auto_t *values = json_pack("{s:I, s:s}", "seq", (json_int_t)task->seq, "role", role);
    Db *db = db_begin(store->db, DB_READ);
    json_auto_t *input =
        db_get(db,
               "SELECT json_object('dataset', id) FROM tasks JOIN datasets"
               " ON id = CASE :role WHEN 'train' THEN train WHEN 'test' THEN test END"
               " WHERE tasks.seq = :seq UNION ALL"
               " SELECT json_object('model', id, 'bytes', bytes) FROM tasks JOIN models"
               " ON id = CASE :role WHEN 'model' THEN model WHEN 'live_model' THEN live_model"
               " WHEN 'warm_start' THEN warm_start END WHERE tasks.seq = :seq",
               values);
    if (!input)
        fault_set(db_refuse(db), ERR_BAD_MESSAGE, "there is no such input");
    if (!db_end(db, fault))
        return NULL;
    *total = json_count(input, "bytes");
    const char *dataset = json_text(input, "dataset");
    return dataset ? store_dataset_chunk(store, dataset, offset, total, fault)
                   : read_model_chunk(store, json_text(input, "model"), offset, fault);
}

bool record_progress(Store *store, const Task *task, Fault *fault)
{
    Db *db = db_begin(store->db, DB_WRITE);
    add_event(db, task->job, "progress", json_pack("{s:O}", "progress", task->progress));
    return db_end(db, fault);
}

bool record_checkpoint(Store *store, const Task *task, const Draft *checkpoint, Fault *fault)
{
    json_auto_t *values = task_values(task);
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    require_lease(db, values);
    json_object_update_new(values, json_pack("{s:s, s:I, s:f, s:b}", "content",
                                             draft_insert(checkpoint, db), "bytes",
                                             (json_int_t)draft_size(checkpoint), "saved_s",
                                             task->saved_s, "progressed", task->progressed));
    db_run(db,
           "UPDATE tasks SET checkpoint = :content, checkpoint_bytes = :bytes, saved_s = :saved_s,"
           " progressed = :progressed WHERE seq = :seq",
           values);
    return db_end(db, fault);
}

bool record_resumption(Store *store, const Task *task, double saved_s, Fault *fault)
{
    json_auto_t *values = task_values(task);
    Db *db = db_begin(store->db, DB_WRITE);
    require_lease(db, values);
    if (!db_get_number(db, "SELECT resumed FROM tasks WHERE seq = :seq", values))
        add_event(db, task->job, "resumed",
                  task_detail(task, json_pack("{s:s, s:o}", "worker", task->holder, "saved_s",
                                              seconds_json(saved_s))));
    db_run(db, "UPDATE tasks SET resumed = 1 WHERE seq = :seq", values);
    return db_end(db, fault);
}

static json_t *ending_detail(const Task *task, const Fault *why)
{
    return task_detail(task,
                       json_pack("{s:s*, s:o}", "worker", task->holder, "error", fault_json(why)));
}

bool record_requeue(Store *store, const Task *task, const Fault *why, Fault *fault)
{
    json_auto_t *values = task_values(task);
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    require_lease(db, values);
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

/* The outcome is :result. Returns the next round's tasks, or NULL. */
static json_t *end_part(Db *db, const Task *task, const json_t *values)
{
    db_run(db, "DELETE FROM tasks WHERE seq = :seq", values);
    unsigned first = finish_part(db, task->job, task->part, json_object_get(values, "result"));
    return first ? read_tasks(db, task->job, first) : NULL;
}

bool record_failure(Store *store, const Task *task, const Fault *why, json_t **added, Fault *fault)
{
    json_auto_t *values = task_values(task);
    json_object_set_new(values, "result", json_pack("{s:o}", "error", fault_json(why)));
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    require_lease(db, values);
    if (task->part)
        *added = end_part(db, task, values);
    else
        abandon_job(db, task->job, "failed", ending_detail(task, why));
    return db_end(db, fault);
}

/* Sets :content and :bytes. */
static void add_payload(Db *db, const Task *task, const Draft *payload, json_t *values)
{
    int64_t quota = db_get_number(db, "SELECT storage_quota FROM tasks WHERE seq = :seq", values);
    uint64_t size = draft_size(payload);
    require_room(db, &(Account){.owner = task->owner, .storage_quota = (uint64_t)quota}, size);
    json_object_set_new(values, "content", json_string(draft_insert(payload, db)));
    json_object_set_new(values, "bytes", json_integer((json_int_t)size));
}

static void finish_job(Db *db, const Task *task, const Drafts *payload, json_t *values)
{
    g_autofree char *model = json_object_get(values, "description") ? new_id("model") : NULL;
    const Draft *output = model ? payload->before_model : payload->rest;
    json_object_set_new(values, "model", model ? json_string(model) : json_null());
    if (model)
        add_payload(db, task, payload->rest, values);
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
               " timing, device, description, seq)"
               " SELECT :model, owner, json_extract(spec, '$.name'), id, dataset, :content, :bytes,"
               " :now, timing, device, :description, " NEXT_SEQ(
                   "models") " FROM timed_jobs WHERE id = :job",
               values);
    if (draft_size(output) > 0) {
        add_payload(db, task, output, values);
        db_run(db, "UPDATE jobs SET output = :content, output_bytes = :bytes WHERE id = :job",
               values);
    }
    if (model)
        apply_promotion(db, task->job);
    db_run(db, "DELETE FROM tasks WHERE seq = :seq", values);
    add_event(db, task->job, "succeeded", json_pack("{s:s*}", "model", model));
}

bool record_result(Store *store, const Task *task, json_t *result, const Drafts *payload,
                   json_t **added, Fault *fault)
{
    json_auto_t *values = task_values(task);
    json_object_update_missing(values, result);

    Db *db = db_begin(store->db,
                      task->part ? DB_WRITE : DB_WRITE_DURABLY); /* a lost part is run again */
    require_lease(db, values);
    db_run(db,
           "UPDATE jobs SET load_s = ifnull(load_s, 0) + :load_s,"
           " train_s = ifnull(train_s, 0) + :train_s WHERE id = :job",
           values);
    if (task->part)
        *added = end_part(db, task, values);
    else
        finish_job(db, task, payload, values);
    return db_end(db, fault);
}
