#include "server/store/jobs.h"

#include "core/wire/message.h"

void add_event(Db *db, const char *job, const char *type, json_t *detail)
{
    json_auto_t *values = json_pack("{s:s, s:s, s:o}", "job", job, "type", type, "detail", detail);
    db_run(db,
           "INSERT INTO events (job, type, at, detail)"
           " SELECT seq, :type, :now, :detail FROM jobs WHERE id = :job",
           values);
}

void abandon_job(Db *db, const char *job, const char *state, json_t *detail)
{
    json_auto_t *values = json_pack("{s:s, s:s, s:O?}", "job", job, "state", state, "error",
                                    json_object_get(detail, "error"));
    db_run(db, "DELETE FROM chunks WHERE content IN (SELECT lease FROM tasks WHERE job = :job)",
           values);
    db_run(db, "DELETE FROM tasks WHERE job = :job", values);
    db_run(db, "UPDATE jobs SET state = :state, error = :error, finished_at = :now WHERE id = :job",
           values);
    add_event(db, job, state, detail);
}

static void require_dataset(Db *db, const char *id)
{
    json_decref(require_row(db, "SELECT seq FROM datasets WHERE id = :id", "dataset", id));
}

int64_t store_add_job(Store *store, const char *id, const NewJob *job, Fault *fault)
{
    Db *db = store->db;
    const JobSpec *spec = job->spec;
    json_auto_t *row =
        json_pack("{s:s, s:o, s:O, s:s?, s:s?}", "id", id, "spec", job_spec_json(spec), "warnings",
                  job->warnings, "key", job->idempotency_key, "request_hash", job->request_hash);
    json_auto_t *task = json_pack("{s:s, s:s, s:s?, s:I, s:o}", "job", id, "train", spec->dataset,
                                  "test", spec->test_dataset, "priority",
                                  (json_int_t)spec->priority, "needs", job_needs_json(&job->needs));

    db_begin(db, DB_WRITE_DURABLY);
    require_dataset(db, spec->dataset);
    if (spec->test_dataset)
        require_dataset(db, spec->test_dataset);
    db_run(db,
           "INSERT INTO jobs (id, spec, warnings, idempotency_key, request_hash, created_at)"
           " VALUES (:id, :spec, :warnings, :key, :request_hash, :now)",
           row);
    add_event(db, id, "queued", json_object());
    db_run(db,
           "INSERT INTO tasks (job, train, test, priority, needs)"
           " VALUES (:job, :train, :test, :priority, :needs)",
           task);
    json_auto_t *seq = db_get(db, "SELECT last_insert_rowid()", NULL);
    return db_end(db, fault) ? json_integer_value(seq) : 0;
}

bool store_replayed_job(Store *store, const char *key, const char *request_hash, char **id,
                        Fault *fault)
{
    *id = NULL;
    json_auto_t *values = json_pack("{s:s}", "key", key);
    db_begin(store->db, DB_READ);
    json_auto_t *first = db_get(store->db,
                                "SELECT json_object('id', id, 'request_hash', request_hash)"
                                " FROM jobs WHERE idempotency_key = :key",
                                values);
    if (!db_end(store->db, fault))
        return false;
    if (first && g_strcmp0(json_text(first, "request_hash"), request_hash) != 0)
        return fault_set(fault, FAULT_CONFLICT, "idempotency_key_reused",
                         "this Idempotency-Key came with a different job, %s",
                         json_text(first, "id"));
    *id = g_strdup(json_text(first, "id"));
    return true;
}

json_t *store_job(Store *store, const char *id, Fault *fault)
{
    Db *db = store->db;
    db_begin(db, DB_READ);
    return end_with(
        db, require_row(db, "SELECT document FROM job_documents WHERE id = :id", "job", id), fault);
}

json_t *store_jobs(Store *store, const char *state, Page page, Fault *fault)
{
    const char *sql = state ? "SELECT document, seq FROM job_documents WHERE state = :state"
                              " AND seq < ifnull(:after, 9e18) ORDER BY seq DESC"
                            : "SELECT document, seq FROM job_documents"
                              " WHERE seq < ifnull(:after, 9e18) ORDER BY seq DESC";
    json_auto_t *values = json_pack("{s:s?}", "state", state);
    db_begin(store->db, DB_READ);
    return end_with(store->db, db_page(store->db, sql, values, page), fault);
}

json_t *store_events(Store *store, const char *id, Page page, Fault *fault)
{
    Db *db = store->db;
    db_begin(db, DB_READ);
    json_auto_t *values = json_pack(
        "{s:o?}", "job", require_row(db, "SELECT seq FROM jobs WHERE id = :id", "job", id));
    json_t *events = db_page(db,
                             "SELECT document, seq FROM event_documents"
                             " WHERE job = :job AND seq > ifnull(:after, 0) ORDER BY seq",
                             values, page);
    return end_with(db, events, fault);
}

static json_t *require_state(Db *db, const char *id)
{
    return require_row(db, "SELECT json_quote(state) FROM jobs WHERE id = :id", "job", id);
}

static bool is_active(const json_t *state)
{
    const char *name = json_string_value(state);
    return g_strcmp0(name, "queued") == 0 || g_strcmp0(name, "running") == 0;
}

bool store_cancel_job(Store *store, const char *id, Fault *fault)
{
    Db *db = store->db;
    db_begin(db, DB_WRITE_DURABLY);
    json_auto_t *state = require_state(db, id);
    if (is_active(state))
        abandon_job(db, id, "cancelled", json_object());
    else if (state && !g_str_equal(json_string_value(state), "cancelled"))
        fault_set(db_refuse(db), FAULT_CONFLICT, "job_ended", "the job has already %s",
                  json_string_value(state));
    return db_end(db, fault);
}

bool store_delete_job(Store *store, const char *id, Fault *fault)
{
    Db *db = store->db;
    json_auto_t *values = json_pack("{s:s}", "id", id);
    db_begin(db, DB_WRITE_DURABLY);
    json_auto_t *state = require_state(db, id);
    if (is_active(state)) {
        Fault *refusal = db_refuse(db);
        fault_set(refusal, FAULT_CONFLICT, "job_active", "the job is still %s",
                  json_string_value(state));
        fault_advise(refusal, "cancel it first");
    }
    db_run(db, "DELETE FROM jobs WHERE id = :id", values);
    return db_end(db, fault);
}
