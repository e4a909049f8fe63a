#include "server/store/jobs.h"

#include "core/wire/message.h"
#include "server/store/draft.h"
#include "server/store/parts.h"
#include "server/store/upkeep.h"

void add_event(Db *db, const char *job, const char *type, json_t *detail)
{
    json_auto_t *values = json_pack("{s:s, s:s, s:o}", "job", job, "type", type, "detail", detail);
    db_run(db,
           "INSERT INTO events (seq, job, type, at, detail)"
           " SELECT " NEXT_SEQ("events") ", seq, :type, :now, :detail FROM jobs WHERE id = :job",
           values);
}

void abandon_job(Db *db, const char *job, const char *state, json_t *detail)
{
    json_auto_t *values = json_pack("{s:s, s:s, s:O?}", "job", job, "state", state, "error",
                                    json_object_get(detail, "error"));
    db_run(db, "DELETE FROM tasks WHERE job = :job", values);
    db_run(db, "UPDATE jobs SET state = :state, error = :error, finished_at = :now WHERE id = :job",
           values);
    add_event(db, job, state, detail);
}

json_t *store_active_jobs(Store *store, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    json_t *ids = db_all(
        db, "SELECT json_quote(id) FROM jobs WHERE state IN ('queued', 'running') ORDER BY seq",
        NULL);
    return db_end_with(db, ids, fault);
}

json_t *read_tasks(Db *db, const char *job, unsigned first_part)
{
    json_auto_t *values = json_pack("{s:s, s:i}", "id", job, "first", first_part);
    json_t *tasks = db_get(
        db,
        "SELECT json_object('job', job, 'owner', owner, 'priority', priority, 'needs', json(needs),"
        " 'file', (SELECT file FROM datasets WHERE id = train),"
        " 'tasks', (SELECT json_group_array("
        "   json_array(seq, part, losses, refused_by, lease, worker, local, saved_s,"
        "              progressed))"
        "   FROM (SELECT * FROM tasks WHERE job = :id AND part >= :first ORDER BY seq)))"
        " FROM tasks JOIN jobs ON jobs.id = job WHERE job = :id LIMIT 1",
        values);
    if (!tasks)
        refuse_missing(db, ITEM_JOB, job);
    return tasks;
}

json_t *store_job_tasks(Store *store, const char *job, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    return db_end_with(db, read_tasks(db, job, 0), fault);
}

static void require_inputs(Db *db, const NewJob *job)
{
    static const char DATASET[] = "SELECT seq FROM datasets WHERE id = :id";
    json_decref(require_row(db, DATASET, ITEM_DATASET, job->spec->dataset));
    if (job->spec->test_dataset)
        json_decref(require_row(db, DATASET, ITEM_DATASET, job->spec->test_dataset));
    const char *models[] = {job->spec->model, job->spec->warm_start, job->live_model};
    for (size_t m = 0; m < G_N_ELEMENTS(models); m++)
        if (models[m])
            json_decref(
                require_row(db, "SELECT seq FROM models WHERE id = :id", ITEM_MODEL, models[m]));
}

static void require_place(Db *db, const Account *account, const json_t *values)
{
    if (!account->job_quota)
        return;
    int64_t active = db_get_number(db,
                                   "SELECT count(*) FROM jobs INDEXED BY jobs_by_state"
                                   " WHERE state IN ('queued', 'running') AND owner = :owner",
                                   values);
    if (active < account->job_quota)
        return;
    Fault *refusal = db_refuse(db);
    fault_set(refusal, ERR_JOB_QUOTA, "the quota is %u jobs queued or running", account->job_quota);
    fault_advise(refusal, "wait for one to end, or cancel one");
}

json_t *store_add_job(Store *store, const char *id, const NewJob *job, Fault *fault)
{
    if (job->needs.least_output_bytes > MAX(SMALL_CONTENT_BYTES, store_result_room(store))) {
        refuse_for_disk("this job's output", fault);
        return NULL;
    }
    const JobSpec *spec = job->spec;
    json_auto_t *values = json_pack(
        "{s:s, s:s, s:o, s:O, s:s?, s:s?, s:s?, s:I, s:I, s:o, s:I}", "id", id, "owner",
        job->account->owner, "spec", job_spec_json(spec), "warnings", job->warnings, "key",
        job->idempotency_key, "request_hash", job->request_hash, "model", spec->model, "parts",
        (json_int_t)json_array_size(job->plans), "priority", (json_int_t)spec->priority, "needs",
        job_needs_json(&job->needs), "storage_quota", (json_int_t)job->account->storage_quota);

    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    require_inputs(db, job);
    require_place(db, job->account, values);
    require_room(db, job->account, MAX(job->needs.least_output_bytes, 1));
    db_run(db,
           "INSERT INTO jobs (id, owner, dataset, type, spec, warnings, part_count,"
           " idempotency_key, request_hash, created_at, seq)"
           " SELECT :id, :owner, json_extract(:spec, '$.dataset'), json_extract(:spec, '$.type'),"
           " :spec, :warnings, :parts, :key, :request_hash, :now, " NEXT_SEQ("jobs"),
           values);
    add_event(db, id, "queued", json_object());
    db_run(db,
           "WITH RECURSIVE counter (n) AS"
           " (VALUES (1) UNION ALL SELECT n + 1 FROM counter WHERE n <= :parts)"
           " INSERT INTO tasks (job, part, train, test, model, warm_start, priority, needs,"
           " storage_quota)"
           " SELECT :id, n % (:parts + 1), json_extract(:spec, '$.dataset'),"
           " json_extract(:spec, '$.test_dataset'), :model, json_extract(:spec, '$.warm_start'),"
           " :priority, :needs, :storage_quota"
           " FROM counter",
           values);
    json_object_set_new(values, "live_model", json_string(job->live_model));
    db_run(db, "UPDATE tasks SET live_model = :live_model WHERE job = :id AND part = 0", values);
    keep_plans(db, id, 0, job->plans);
    return db_end_with(db, read_tasks(db, id, 0), fault);
}

GBytes *store_job_text(Store *store, const char *id, json_t *live, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s}", "id", id);
    json_object_update(values, live);
    Db *db = db_begin(store->db, DB_READ);
    g_autoptr(GBytes) text =
        db_get_bytes(db,
                     "SELECT CASE WHEN :remaining_s NOT NULL AND state = 'running'"
                     " THEN json_replace(document, '$.remaining_s', :remaining_s,"
                     "                   '$.progress', json(ifnull(:progress, "
                     "json_extract(document, '$.progress'))))"
                     " WHEN :waiting NOT NULL AND state IN ('queued', 'running')"
                     " THEN json_replace(document, '$.waiting', json(:waiting))"
                     " ELSE document END || char(10) FROM job_documents WHERE id = :id",
                     values);
    if (!text)
        refuse_missing(db, ITEM_JOB, id);
    return db_end(db, fault) ? g_steal_pointer(&text) : NULL;
}

json_t *store_job_parts(Store *store, const char *id, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    json_t *job = require_row(db,
                              "SELECT json_object('spec', json(spec),"
                              " 'fold_scores', json_extract(result, '$.cv.scores'))"
                              " FROM jobs WHERE id = :id",
                              ITEM_JOB, id);
    json_object_set_new(job, "parts", read_parts(db, id));
    return db_end_with(db, job, fault);
}

json_t *store_job_counts(Store *store, Fault *fault)
{
    return db_read(store->db,
                   "SELECT json_object("
                   " 'queued', (SELECT count(*) FROM jobs WHERE state = 'queued'),"
                   " 'running', (SELECT count(*) FROM jobs WHERE state = 'running'),"
                   " 'oldest_queued_s', (SELECT max(0, :now - created_at) / 1e6 FROM jobs"
                   "                     WHERE state = 'queued' ORDER BY seq LIMIT 1))",
                   NULL, fault);
}

bool store_replayed_job(Store *store, const NewJob *job, char **id, Fault *fault)
{
    *id = NULL;
    if (!job->idempotency_key)
        return true;
    json_auto_t *values =
        json_pack("{s:s, s:s}", "owner", job->account->owner, "key", job->idempotency_key);
    Db *db = db_begin(store->db, DB_READ);
    json_auto_t *first = db_get(db,
                                "SELECT json_object('id', id, 'request_hash', request_hash)"
                                " FROM jobs WHERE owner = :owner AND idempotency_key = :key",
                                values);
    if (!db_end(db, fault))
        return false;
    if (first && g_strcmp0(json_text(first, "request_hash"), job->request_hash) != 0)
        return fault_set(fault, ERR_IDEMPOTENCY_KEY_REUSED,
                         "this Idempotency-Key came with a different job, %s",
                         json_text(first, "id"));
    *id = g_strdup(json_text(first, "id"));
    return true;
}

json_t *store_events(Store *store, const char *id, Page page, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    json_auto_t *values = json_pack(
        "{s:o?}", "job", require_row(db, "SELECT seq FROM jobs WHERE id = :id", ITEM_JOB, id));
    json_t *events = db_page(db,
                             "SELECT document, seq FROM event_documents"
                             " WHERE job = :job AND seq > ifnull(:after, 0) ORDER BY seq",
                             values, page);
    return db_end_with(db, events, fault);
}

static void cancel_job(Db *db, json_t *values)
{
    const char *id = json_text(values, "id");
    json_auto_t *row =
        require_row(db, "SELECT json_quote(state) FROM jobs WHERE id = :id", ITEM_JOB, id);
    const char *state = json_string_value(row);
    if (!state || g_str_equal(state, "cancelled"))
        return;
    if (g_str_equal(state, "queued") || g_str_equal(state, "running"))
        abandon_job(db, id, "cancelled", json_object());
    else
        fault_set(db_refuse(db), ERR_JOB_ENDED, "the job has already %s", state);
}

bool store_cancel_job(Store *store, const char *id, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s}", "id", id);
    return commit_from_reserve(store, DB_WRITE_DURABLY, cancel_job, values, fault);
}
