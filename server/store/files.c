#include "server/store/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define SHA256_DIGITS 64

void store_pin_file(Store *store, const char *name)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->files_lock);
    g_ptr_array_add(store->pinned, g_strdup(name));
}

void store_unpin_file(Store *store, const char *folder, const char *name)
{
    unsigned index;
    g_mutex_lock(&store->files_lock);
    if (g_ptr_array_find_with_equal_func(store->pinned, name, g_str_equal, &index))
        g_ptr_array_remove_index_fast(store->pinned, index);
    g_mutex_unlock(&store->files_lock);
    if (!store_remove_unused(store, folder, name, &(Fault){0}))
        g_debug("%s is left to the next sweep", name);
}

static bool unlink_unless_backing_up(const Store *store, const char *path, Fault *fault)
{
    int datasets = open(store->dataset_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (datasets < 0)
        return fault_errno(fault, "cannot open %s", store->dataset_dir);
    if (flock(datasets, LOCK_EX | LOCK_NB) == 0) {
        unlink(path);
        flock(datasets, LOCK_UN);
    }
    close(datasets);
    return true;
}

/* A file that replaces another has a second name for a moment: see give_name(). */
static gboolean is_name_of(const void *pinned, const void *name)
{
    const char *own = pinned, *found = name;
    return g_str_has_prefix(found, own) && (!found[strlen(own)] || found[strlen(own)] == '.');
}

static bool unlink_if_unused(Store *store, const char *name, const char *path, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->files_lock);
    if (g_ptr_array_find_with_equal_func(store->pinned, name, is_name_of, NULL) ||
        db_in_doubt(store->db))
        return true;
    json_auto_t *values = json_pack("{s:s}", "name", name);
    Db *db = db_begin(store->db, DB_READ);
    bool named = db_get_number(db,
                               "SELECT 1 FROM datasets WHERE file = :name"
                               " UNION ALL SELECT 1 FROM pieces WHERE file = :name"
                               " UNION ALL SELECT 1 FROM contents WHERE name = :name",
                               values);
    return db_end(db, fault) && (named || unlink_unless_backing_up(store, path, fault));
}

bool store_remove_unused(Store *store, const char *folder, const char *name, Fault *fault)
{
    /* Freeing a large file takes long. While it is open, that waits until the lock is let go. */
    g_autofree char *path = g_build_filename(store->directory, folder, name, NULL);
    int file = open(path, O_PATH | O_CLOEXEC);
    if (file < 0)
        return true;
    bool done = unlink_if_unused(store, name, path, fault);
    close(file);
    return done;
}

static bool is_ours(const char *name)
{
    return g_str_has_prefix(name, CONTENT_PREFIX "_") ||
           (strspn(name, "0123456789abcdef") == SHA256_DIGITS && name[SHA256_DIGITS] == '-');
}

static bool sweep(Store *store, const char *folder, Fault *fault)
{
    g_autofree char *path = g_build_filename(store->directory, folder, NULL);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    if (!directory)
        return fault_errno(fault, "cannot list %s", path);
    for (const char *name; (name = g_dir_read_name(directory));)
        if (is_ours(name) && !store_remove_unused(store, folder, name, fault))
            return false;
    return true;
}

bool store_sweep_files(Store *store, Fault *fault)
{
    return sweep(store, DATASET_FOLDER, fault) && sweep(store, CONTENT_FOLDER, fault);
}
