#include "server/store/datasets.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/wire/message.h"

#define SHA256_DIGITS 64

static json_t *require_file(Db *db, const char *id)
{
    return require_row(db, "SELECT json_quote(file) FROM datasets WHERE id = :id", ITEM_DATASET,
                       id);
}

static bool is_file_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == SHA256_DIGITS && name[SHA256_DIGITS] == '-';
}

/* With `files` held exclusively. */
static bool unlink_if_unused(Store *store, const char *file, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s}", "file", file);
    db_begin(store->db, DB_READ);
    json_auto_t *user = db_get(store->db, "SELECT seq FROM datasets WHERE file = :file", values);
    if (!db_end(store->db, fault))
        return false;
    if (user)
        return true;

    /* A backup holds a shared lock on the folder. What it keeps alive, a later sweep removes. */
    int folder = open(store->dataset_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return fault_errno(fault, "cannot open %s", store->dataset_dir);
    if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
        unlinkat(folder, file, 0);
        flock(folder, LOCK_UN);
    }
    close(folder);
    return true;
}

static bool remove_if_unused(Store *store, const char *file, Fault *fault)
{
    g_autoptr(GRWLockWriterLocker) locked = g_rw_lock_writer_locker_new(&store->files);
    return unlink_if_unused(store, file, fault);
}

static json_t *add_row(Db *db, const Account *account, json_t *values, const char *path,
                       Fault *fault)
{
    struct stat file;
    if (stat(path, &file) < 0) {
        fault_errno(fault, "cannot store the dataset");
        return NULL;
    }
    json_object_set_new(values, "file_bytes", json_integer(file.st_size));
    db_begin(db, DB_WRITE_DURABLY);
    require_room(db, account, (uint64_t)file.st_size);
    db_run(
        db,
        "INSERT INTO datasets (id, owner, name, file, file_bytes, sha256, description, created_at)"
        " VALUES (:id, :owner, :name, :file, :file_bytes, :sha256, :description, :now)",
        values);
    return end_with(db, require_item(db, ITEM_DATASET, json_text(values, "id")), fault);
}

json_t *store_add_dataset(Store *store, const Account *account, const Dataset *dataset,
                          const char *name, Fault *fault)
{
    g_autofree char *id = new_id("ds"), *file = dataset_key(dataset);
    g_autofree char *path = g_build_filename(store->dataset_dir, file, NULL);
    json_auto_t *values = json_pack("{s:s, s:s, s:s?, s:s, s:s, s:o}", "id", id, "owner",
                                    account->owner, "name", name, "file", file, "sha256",
                                    dataset->sha256, "description", dataset_describe(dataset));

    g_rw_lock_reader_lock(&store->files);
    json_t *document = dataset_publish(dataset, path, fault)
                           ? add_row(store->db, account, values, path, fault)
                           : NULL;
    g_rw_lock_reader_unlock(&store->files);
    if (!document)
        remove_if_unused(store, file, &(Fault){0});
    return document;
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
    require_unused(db, ITEM_DATASET, id);
    db_run(db, "DELETE FROM datasets WHERE id = :id", values);
    return db_end(db, fault) && remove_if_unused(store, json_string_value(file), fault);
}

bool store_sweep_datasets(Store *store, Fault *fault)
{
    g_autoptr(GDir) directory = g_dir_open(store->dataset_dir, 0, NULL);
    if (!directory)
        return fault_errno(fault, "cannot list %s", store->dataset_dir);
    bool swept = true;
    for (const char *name; swept && (name = g_dir_read_name(directory));)
        /* An upload may hold the lock through a long sync. The next sweep will do. */
        if (is_file_name(name) && g_rw_lock_writer_trylock(&store->files)) {
            swept = unlink_if_unused(store, name, fault);
            g_rw_lock_writer_unlock(&store->files);
        }
    return swept;
}
