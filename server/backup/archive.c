#include "server/backup/archive.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/model/model.h"
#include "core/program/sha256.h"
#include "server/backup/files.h"
#include "server/store/connection.h"
#include "server/store/contents.h"
#include "server/store/datasets.h"
#include "server/store/files.h"

#define SUMS "SHA256SUMS"
#define SUM_PATTERN "^[0-9a-f]{64}  ((" DATASET_FOLDER "|" CONTENT_FOLDER ")/)?\\w[\\w.-]*$"

static const char *const SECRETS[] = {"admin.token", "server.key", "worker.key"};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

/* The query's rows, which are JSON strings. */
static json_t *texts(Store *store, const char *sql, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    return db_end_with(db, db_all(db, sql, NULL), fault);
}

static const char *text_at(const json_t *texts, size_t index)
{
    return json_string_value(json_array_get(texts, index));
}

static bool damaged(Fault *fault, const char *what, const char *how)
{
    return fault_set(fault, ERR_BACKUP_DAMAGED, "%s %s", what, how);
}

static bool check_dataset(Store *store, const char *id, Fault *fault)
{
    g_autoptr(Dataset) dataset = store_open_dataset(store, id, NULL, fault);
    return dataset && dataset_verify(dataset, fault);
}

static bool check_model(Store *store, const char *id, Fault *fault)
{
    g_autoptr(Content) content = store_open_model(store, id, fault);
    g_autoptr(GBytes) bytes = content ? content_whole(content, fault) : NULL;
    g_autoptr(Model) model = bytes ? model_open(bytes, fault) : NULL;
    return model != NULL;
}

static bool check_output(Store *store, const char *job, Fault *fault)
{
    g_autoptr(Content) output = store_open_output(store, job, fault);
    return output && content_verify(output, 0, &(Pace){0}, fault);
}

/* Each row of `groups` has the ids of the items that share some bytes. */
static const struct {
    const char *groups;
    bool (*check)(Store *store, const char *id, Fault *fault);
} CHECKS[] = {
    {"SELECT json_quote(group_concat(id)) FROM datasets GROUP BY file", check_dataset},
    {"SELECT json_quote(group_concat(id)) FROM pieces GROUP BY file", check_dataset},
    {"SELECT json_quote(id) FROM models", check_model},
    {"SELECT json_quote(id) FROM jobs WHERE output NOT NULL", check_output},
};

static bool check_items(Store *store, GPtrArray *damage, Fault *fault)
{
    for (size_t c = 0; c < G_N_ELEMENTS(CHECKS); c++) {
        json_auto_t *groups = texts(store, CHECKS[c].groups, fault);
        if (!groups)
            return false;
        for (size_t g = 0; g < json_array_size(groups); g++) {
            g_auto(GStrv) ids = g_strsplit(text_at(groups, g), ",", -1);
            Fault why;
            if (CHECKS[c].check(store, ids[0], &why))
                continue;
            for (char **id = ids; *id; id++)
                g_ptr_array_add(damage, g_strdup_printf("%s: %s", *id, why.message));
        }
    }
    return true;
}

static bool check_contents(const char *folder, GPtrArray *damage, Fault *fault)
{
    g_autoptr(Store) store = store_open_read_only(folder, fault);
    json_auto_t *verdict =
        store
            ? texts(store, "SELECT json_quote(integrity_check) FROM pragma_integrity_check", fault)
            : NULL;
    if (!verdict)
        return false;
    if (!g_str_equal(text_at(verdict, 0), "ok"))
        return damaged(fault, "the database is damaged:", text_at(verdict, 0));
    return check_items(store, damage, fault);
}

static bool write_sums(const char *backup, const json_t *names, Fault *fault)
{
    g_autoptr(GString) sums = g_string_new(NULL);
    for (size_t n = 0; n < json_array_size(names); n++) {
        g_autofree char *file = g_build_filename(backup, text_at(names, n), NULL);
        g_autofree char *hash = sha256_of_file(file, fault);
        if (!hash)
            return false;
        g_string_append_printf(sums, "%s  %s\n", hash, text_at(names, n));
    }
    g_autofree char *path = g_build_filename(backup, SUMS, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, sums->str, -1, &error))
        return fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message);
    return file_sync(backup, SUMS, fault) && file_sync(backup, ".", fault);
}

/* A file that cannot be read is left out, and taken off the list. */
static bool copy_files(const char *data_dir, const char *backup, json_t *names, Fault *fault)
{
    for (size_t n = json_array_size(names); n-- > 0;) {
        const char *name = text_at(names, n);
        if (file_copy(data_dir, name, backup, name, fault))
            continue;
        if (file_is_readable(data_dir, name))
            return false;
        g_autofree char *partial = g_build_filename(backup, name, NULL);
        unlink(partial);
        json_array_remove(names, n);
    }
    return true;
}

static bool copy_database(const char *data_dir, const char *backup, Fault *fault)
{
    g_autofree char *source = g_build_filename(data_dir, DATABASE_FILE, NULL);
    g_autofree char *target = g_build_filename(backup, DATABASE_FILE, NULL);
    g_autoptr(sqlite3) live = connection_open(source, false, fault);
    if (!live)
        return false;
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", target);
    int status = sql ? sqlite3_exec(live, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status == SQLITE_OK || connection_fault(live, fault);
}

static json_t *named_files(const char *backup, Fault *fault)
{
    g_autoptr(Store) store = store_open_read_only(backup, fault);
    return store ? texts(store,
                         "SELECT json_quote('" DATASET_FOLDER "/' || file) FROM datasets UNION"
                         " SELECT json_quote('" DATASET_FOLDER "/' || file) FROM pieces UNION"
                         " SELECT json_quote('" CONTENT_FOLDER "/' || name) FROM contents"
                         " WHERE in_file",
                         fault)
                 : NULL;
}

/* Returns the names of the files that it wrote. */
static json_t *copy_live(const char *data_dir, const char *backup, Fault *fault)
{
    json_auto_t *names = copy_database(data_dir, backup, fault) ? named_files(backup, fault) : NULL;
    if (!names || !copy_files(data_dir, backup, names, fault))
        return NULL;

    for (size_t s = 0; s < G_N_ELEMENTS(SECRETS); s++) {
        g_autofree char *path = g_build_filename(data_dir, SECRETS[s], NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (!file_copy(data_dir, SECRETS[s], backup, SECRETS[s], fault))
            return NULL;
        json_array_append_new(names, json_string(SECRETS[s]));
    }
    json_array_append_new(names, json_string(DATABASE_FILE));
    return g_steal_pointer(&names);
}

bool backup_create(const char *data_dir, const char *backup, GPtrArray *damage, Fault *fault)
{
    g_autofree char *datasets = g_build_filename(data_dir, DATASET_FOLDER, NULL);
    g_autofree char *absolute = g_canonicalize_filename(backup, NULL);
    int lock = open(datasets, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return fault_errno(fault, "%s is not a data directory", data_dir);

    /* While this is held, the server removes no file. */
    bool ready = (flock(lock, LOCK_SH) == 0 || fault_errno(fault, "cannot lock %s", datasets)) &&
                 folder_claim(absolute, fault);
    json_auto_t *names = ready ? copy_live(data_dir, absolute, fault) : NULL;
    close(lock);
    return names && file_sync(absolute, DATABASE_FILE, fault) && folder_sync(absolute, fault) &&
           check_contents(absolute, damage, fault) && write_sums(absolute, names, fault);
}

static bool begin_restore(const char *data_dir, Fault *fault)
{
    if (!folder_claim(data_dir, fault))
        return false;
    g_autofree char *path = g_build_filename(data_dir, RESTORING_FILE, NULL);
    int file = creat(path, 0600);
    if (file < 0)
        return fault_errno(fault, "cannot create %s", path);
    close(file);
    return file_sync(data_dir, ".", fault);
}

/* Checks each listed file: where it is or, with `data_dir`, after copying it there. */
static bool check_sums(const char *backup, const char *data_dir, Fault *fault)
{
    g_autofree char *path = g_build_filename(backup, SUMS, NULL), *sums = NULL;
    if (!g_file_get_contents(path, &sums, NULL, NULL))
        return damaged(fault, backup, "is not a finished backup: it has no " SUMS);
    if (!g_str_has_suffix(g_strchomp(sums), "  " DATABASE_FILE))
        return damaged(fault, SUMS, "is cut off");
    if (data_dir && !begin_restore(data_dir, fault))
        return false;

    g_auto(GStrv) lines = g_strsplit(sums, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!g_regex_match_simple(SUM_PATTERN, *line, 0, 0))
            return damaged(fault, SUMS, "has a line that is not a hash and a name");
        const char *name = strchr(*line, ' ') + 2;
        const char *checked = data_dir && g_str_equal(name, DATABASE_FILE) ? RESTORING_FILE : name;
        if (data_dir && !file_copy(backup, name, data_dir, checked, fault))
            return false;
        g_autofree char *file = g_build_filename(data_dir ? data_dir : backup, checked, NULL);
        g_autofree char *hash = sha256_of_file(file, fault);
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
        !folder_sync(data_dir, fault))
        return false;
    g_autofree char *unchecked = g_build_filename(data_dir, RESTORING_FILE, NULL);
    g_autofree char *database = g_build_filename(data_dir, DATABASE_FILE, NULL);
    return (rename(unchecked, database) == 0 || fault_errno(fault, "cannot name %s", database)) &&
           file_sync(data_dir, ".", fault);
}
