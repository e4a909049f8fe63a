#include "server/backup/archive.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/data/dataset.h"
#include "core/model/model.h"
#include "server/backup/files.h"
#include "server/store/connection.h"

#define DATABASE "svmpool.db"
#define UNCHECKED_DATABASE "svmpool.db.restoring"
#define SUMS "SHA256SUMS"
#define DATASETS "datasets"

static const char *const SECRETS[] = {"admin.token", "server.key", "worker.key"};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static sqlite3 *open_to_read(const char *folder, Fault *fault)
{
    g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
    g_autoptr(sqlite3) db = NULL;
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_busy_timeout(db, 10000) == SQLITE_OK)
        return g_steal_pointer(&db);
    connection_fault(db, fault);
    fault_prefix(fault, "cannot open %s", path);
    return NULL;
}

/* The first column of each row. `argument` may be NULL. */
static GPtrArray *texts(sqlite3 *db, const char *sql, const char *argument, Fault *fault)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(sqlite3_stmt) query = NULL;
    int status = sqlite3_prepare_v2(db, sql, -1, &query, NULL);
    if (status == SQLITE_OK && argument)
        status = sqlite3_bind_text(query, 1, argument, -1, SQLITE_STATIC);
    if (status == SQLITE_OK)
        while ((status = sqlite3_step(query)) == SQLITE_ROW)
            g_ptr_array_add(rows, g_strdup((const char *)sqlite3_column_text(query, 0)));
    if (status == SQLITE_DONE)
        return g_steal_pointer(&rows);
    connection_fault(db, fault);
    return NULL;
}

static GPtrArray *dataset_files(sqlite3 *db, Fault *fault)
{
    return texts(db, "SELECT DISTINCT '" DATASETS "/' || file FROM datasets", NULL, fault);
}

static bool damaged(Fault *fault, const char *what, const char *how)
{
    return fault_set(fault, FAULT_MALFORMED, "backup_damaged", "%s %s", what, how);
}

static void note_damage(GPtrArray *damage, const char *id, const Fault *why)
{
    g_ptr_array_add(damage, g_strdup_printf("%s: %s", id, why->message));
}

static bool check_model(sqlite3 *db, const char *id, Fault *fault)
{
    g_autoptr(sqlite3_stmt) query = NULL;
    sqlite3_prepare_v2(db,
                       "SELECT models.bytes, start, chunks.bytes"
                       " FROM models JOIN chunks USING (content) WHERE id = ?",
                       -1, &query, NULL);
    sqlite3_bind_text(query, 1, id, -1, SQLITE_STATIC);
    g_autofree char *whole = NULL;
    size_t size = 0;
    while (sqlite3_step(query) == SQLITE_ROW) {
        size = (size_t)sqlite3_column_int64(query, 0);
        whole = whole ? whole : g_try_malloc0(size);
        size_t start = (size_t)sqlite3_column_int64(query, 1);
        const void *chunk = sqlite3_column_blob(query, 2);
        size_t length = (size_t)sqlite3_column_bytes(query, 2);
        if (!whole)
            return fault_no_memory(fault);
        if (chunk && start <= size && length <= size - start)
            memcpy(whole + start, chunk, length);
    }
    g_autoptr(GBytes) bytes = g_bytes_new_static(whole, size);
    g_autoptr(Model) model = model_open(bytes, fault);
    return model != NULL;
}

static bool check_dataset(const char *folder, const char *name, Fault *fault)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(Dataset) dataset = dataset_open(path, fault);
    return dataset && dataset_verify(dataset, fault);
}

static bool check_datasets(sqlite3 *db, const char *folder, GPtrArray *damage, Fault *fault)
{
    g_autoptr(GPtrArray) files = dataset_files(db, fault);
    if (!files)
        return false;
    for (unsigned f = 0; f < files->len; f++) {
        Fault why;
        if (check_dataset(folder, files->pdata[f], &why))
            continue;
        g_autoptr(GPtrArray) ids =
            texts(db, "SELECT id FROM datasets WHERE '" DATASETS "/' || file = ?", files->pdata[f],
                  fault);
        if (!ids)
            return false;
        for (unsigned i = 0; i < ids->len; i++)
            note_damage(damage, ids->pdata[i], &why);
    }
    return true;
}

static bool check_models(sqlite3 *db, GPtrArray *damage, Fault *fault)
{
    g_autoptr(GPtrArray) ids = texts(db, "SELECT id FROM models", NULL, fault);
    for (unsigned i = 0; ids && i < ids->len; i++) {
        Fault why;
        if (!check_model(db, ids->pdata[i], &why))
            note_damage(damage, ids->pdata[i], &why);
    }
    return ids != NULL;
}

static bool check_contents(const char *folder, GPtrArray *damage, Fault *fault)
{
    g_autoptr(sqlite3) db = open_to_read(folder, fault);
    g_autoptr(GPtrArray) verdict = db ? texts(db, "PRAGMA integrity_check(1)", NULL, fault) : NULL;
    if (!verdict)
        return false;
    if (!g_str_equal(verdict->pdata[0], "ok"))
        return damaged(fault, "the database is damaged:", verdict->pdata[0]);
    return check_datasets(db, folder, damage, fault) && check_models(db, damage, fault);
}

static bool write_sums(const char *backup, const GPtrArray *names, Fault *fault)
{
    g_autoptr(GString) sums = g_string_new(NULL);
    for (unsigned n = 0; n < names->len; n++) {
        g_autofree char *hash = file_sha256(backup, names->pdata[n], fault);
        if (!hash)
            return false;
        g_string_append_printf(sums, "%s  %s\n", hash, (const char *)names->pdata[n]);
    }
    g_autofree char *path = g_build_filename(backup, SUMS, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, sums->str, -1, &error))
        return fault_set(fault, FAULT_INTERNAL, "system_error", "%s", error->message);
    return file_sync(backup, SUMS, fault) && file_sync(backup, ".", fault);
}

/* A file that cannot be read is left out, and taken off the list. */
static bool copy_datasets(const char *data_dir, const char *backup, GPtrArray *names, Fault *fault)
{
    for (unsigned n = names->len; n-- > 0;) {
        const char *name = names->pdata[n];
        if (file_copy(data_dir, name, backup, name, fault))
            continue;
        if (file_is_readable(data_dir, name))
            return false;
        g_autofree char *partial = g_build_filename(backup, name, NULL);
        unlink(partial);
        g_ptr_array_remove_index(names, n);
    }
    return true;
}

/* Returns the names of the files that it wrote. */
static GPtrArray *copy_live(const char *data_dir, const char *backup, Fault *fault)
{
    g_autofree char *target = g_canonicalize_filename(DATABASE, backup);
    g_autoptr(sqlite3) live = open_to_read(data_dir, fault);
    g_autoptr(GPtrArray) done = live ? texts(live, "VACUUM INTO ?", target, fault) : NULL;
    g_autoptr(sqlite3) snapshot = done ? open_to_read(backup, fault) : NULL;
    g_autoptr(GPtrArray) names = snapshot ? dataset_files(snapshot, fault) : NULL;
    if (!names || !copy_datasets(data_dir, backup, names, fault))
        return NULL;

    for (size_t s = 0; s < G_N_ELEMENTS(SECRETS); s++) {
        g_autofree char *path = g_build_filename(data_dir, SECRETS[s], NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (!file_copy(data_dir, SECRETS[s], backup, SECRETS[s], fault))
            return NULL;
        g_ptr_array_add(names, g_strdup(SECRETS[s]));
    }
    g_ptr_array_add(names, g_strdup(DATABASE));
    return g_steal_pointer(&names);
}

bool backup_create(const char *data_dir, const char *backup, GPtrArray *damage, Fault *fault)
{
    g_autofree char *datasets = g_build_filename(data_dir, DATASETS, NULL);
    g_autofree char *absolute = g_canonicalize_filename(backup, NULL);
    int lock = open(datasets, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return fault_errno(fault, "%s is not a data directory", data_dir);

    /* While this is held, the server removes no dataset file. */
    bool ready = (flock(lock, LOCK_SH) == 0 || fault_errno(fault, "cannot lock %s", datasets)) &&
                 folder_claim(absolute, fault);
    g_autoptr(GPtrArray) names = ready ? copy_live(data_dir, absolute, fault) : NULL;
    close(lock);
    return names && file_sync(absolute, DATABASE, fault) && file_sync(absolute, DATASETS, fault) &&
           check_contents(absolute, damage, fault) && write_sums(absolute, names, fault);
}

/* Checks each listed file: where it is or, with `data_dir`, after copying it there. */
static bool check_sums(const char *backup, const char *data_dir, Fault *fault)
{
    g_autofree char *path = g_build_filename(backup, SUMS, NULL), *sums = NULL;
    if (!g_file_get_contents(path, &sums, NULL, NULL))
        return damaged(fault, backup, "is not a finished backup: it has no " SUMS);
    if (!g_str_has_suffix(g_strchomp(sums), "  " DATABASE))
        return damaged(fault, SUMS, "is cut off");
    if (data_dir && !folder_claim(data_dir, fault))
        return false;

    g_auto(GStrv) lines = g_strsplit(sums, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!g_regex_match_simple("^[0-9a-f]{64}  (" DATASETS "/)?\\w[\\w.-]*$", *line, 0, 0))
            return damaged(fault, SUMS, "has a line that is not a hash and a name");
        const char *name = strchr(*line, ' ') + 2;
        const char *checked = data_dir && g_str_equal(name, DATABASE) ? UNCHECKED_DATABASE : name;
        if (data_dir && !file_copy(backup, name, data_dir, checked, fault))
            return false;
        g_autofree char *hash = file_sha256(data_dir ? data_dir : backup, checked, fault);
        if (!hash)
            return false;
        if (!g_str_has_prefix(*line, hash))
            return damaged(fault, name, "has changed since the backup was made");
    }
    return true;
}

bool backup_verify(const char *backup, GPtrArray *damage, Fault *fault)
{
    return check_sums(backup, NULL, fault) && check_contents(backup, damage, fault);
}

bool backup_restore(const char *backup, const char *data_dir, GPtrArray *damage, Fault *fault)
{
    /* Once before, so that a bad backup leaves nothing, and once as the copies are made. */
    if (!backup_verify(backup, damage, fault) || !check_sums(backup, data_dir, fault) ||
        !file_sync(data_dir, DATASETS, fault))
        return false;
    g_autofree char *unchecked = g_build_filename(data_dir, UNCHECKED_DATABASE, NULL);
    g_autofree char *database = g_build_filename(data_dir, DATABASE, NULL);
    return (rename(unchecked, database) == 0 || fault_errno(fault, "cannot name %s", database)) &&
           file_sync(data_dir, ".", fault);
}
