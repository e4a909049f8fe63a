#include "server/store/datasets.h"

#include <string.h>
#include <unistd.h>

#define SHA256_DIGITS 64

static json_t *require_dataset(Db *db, const char *id)
{
    return require_row(db, "SELECT document FROM dataset_documents WHERE id = :id", "dataset", id);
}

static json_t *require_file(Db *db, const char *id)
{
    return require_row(db, "SELECT json_quote(file) FROM datasets WHERE id = :id", "dataset", id);
}

/* The upload's hash, and whatever else decided how it was read. */
static char *file_name(const Dataset *dataset)
{
    return g_strdup_printf("%s-%s", dataset->sha256, dataset_format_name(dataset->format));
}

static bool is_file_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == SHA256_DIGITS && name[SHA256_DIGITS] == '-';
}

static bool remove_if_unused(Store *store, const char *file, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s}", "file", file);
    g_autoptr(GRWLockWriterLocker) locked = g_rw_lock_writer_locker_new(&store->files);
    db_begin(store->db, DB_READ);
    json_auto_t *user = db_get(store->db, "SELECT seq FROM datasets WHERE file = :file", values);
    if (!db_end(store->db, fault))
        return false;
    g_autofree char *path = g_build_filename(store->dataset_dir, file, NULL);
    if (!user)
        unlink(path);
    return true;
}

json_t *store_add_dataset(Store *store, const Dataset *dataset, const char *name, Fault *fault)
{
    g_autofree char *id = new_id("ds"), *file = file_name(dataset);
    g_autofree char *path = g_build_filename(store->dataset_dir, file, NULL);
    json_auto_t *values =
        json_pack("{s:s, s:s?, s:s, s:s, s:o}", "id", id, "name", name, "file", file, "sha256",
                  dataset->sha256, "description", dataset_describe(dataset));

    g_rw_lock_reader_lock(&store->files);
    json_t *document = NULL;
    if (dataset_publish(dataset, path, fault)) {
        db_begin(store->db, DB_WRITE_DURABLY);
        db_run(store->db,
               "INSERT INTO datasets (id, name, file, sha256, description, created_at)"
               " VALUES (:id, :name, :file, :sha256, :description, :now)",
               values);
        document = end_with(store->db, require_dataset(store->db, id), fault);
    }
    g_rw_lock_reader_unlock(&store->files);
    if (!document)
        remove_if_unused(store, file, &(Fault){0});
    return document;
}

json_t *store_dataset(Store *store, const char *id, Fault *fault)
{
    db_begin(store->db, DB_READ);
    return end_with(store->db, require_dataset(store->db, id), fault);
}

json_t *store_datasets(Store *store, const char *sha256, Page page, Fault *fault)
{
    const char *sql =
        sha256 ? "SELECT document, seq FROM dataset_documents WHERE sha256 = lower(:sha256)"
                 " AND seq < ifnull(:after, 9e18) ORDER BY seq DESC"
               : "SELECT document, seq FROM dataset_documents"
                 " WHERE seq < ifnull(:after, 9e18) ORDER BY seq DESC";
    json_auto_t *values = json_pack("{s:s?}", "sha256", sha256);
    db_begin(store->db, DB_READ);
    return end_with(store->db, db_page(store->db, sql, values, page), fault);
}

Dataset *store_open_dataset(Store *store, const char *id, Fault *fault)
{
    db_begin(store->db, DB_READ);
    json_auto_t *file = require_file(store->db, id);
    g_autofree char *path = g_build_filename(store->dataset_dir, json_string_value(file), NULL);
    /* While the row is held, the file cannot go. */
    Dataset *dataset = file ? dataset_open(path, fault) : NULL;
    return db_end(store->db, fault) ? dataset : NULL;
}

bool store_delete_dataset(Store *store, const char *id, Fault *fault)
{
    Db *db = store->db;
    json_auto_t *values = json_pack("{s:s}", "id", id);
    db_begin(db, DB_WRITE_DURABLY);
    json_auto_t *file = require_file(db, id);
    json_auto_t *job =
        db_get(db, "SELECT json_quote(job) FROM tasks WHERE :id IN (train, test)", values);
    if (job) {
        Fault *refusal = db_refuse(db);
        fault_set(refusal, FAULT_CONFLICT, "dataset_in_use", "job %s still needs this dataset",
                  json_string_value(job));
        fault_advise(refusal, "wait for the job, or cancel it");
    }
    db_run(db, "DELETE FROM datasets WHERE id = :id", values);
    return db_end(db, fault) && remove_if_unused(store, json_string_value(file), fault);
}

bool store_sweep_datasets(Store *store, Fault *fault)
{
    g_autoptr(GDir) directory = g_dir_open(store->dataset_dir, 0, NULL);
    if (!directory)
        return fault_errno(fault, "cannot list %s", store->dataset_dir);
    for (const char *name; (name = g_dir_read_name(directory));)
        if (is_file_name(name) && !remove_if_unused(store, name, fault))
            return false;
    return true;
}
