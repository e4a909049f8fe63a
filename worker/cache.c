#include "worker/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/program/disk.h"

#define MAX_LISTED 16

typedef struct {
    char *name;
    uint64_t bytes;
    double used_at;
} Entry;

char *cache_folder(const char *cache_dir)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "svmpool", NULL);
    return g_build_filename(cache_dir ? cache_dir : usual, "cached-datasets", NULL);
}

static char *path_of(const WorkerOptions *options, const char *name)
{
    g_autofree char *plain = g_path_get_basename(name);
    return g_build_filename(options->cache_dir, plain, NULL);
}

int cache_create(const WorkerOptions *options, Fault *fault)
{
    int file = g_mkdir_with_parents(options->cache_dir, 0700) < 0
                   ? -1
                   : open(options->cache_dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0) {
        fault_errno(fault, "cannot write to %s", options->cache_dir);
        fault_advise(fault, "give --cache-dir a folder on a local disk");
        return -1;
    }
    flock(file, LOCK_SH);
    return file;
}

bool cache_add(const WorkerOptions *options, int file, const char *name, Fault *fault)
{
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", file),
                    *path = path_of(options, name);
    return linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 || errno == EEXIST ||
           fault_errno(fault, "cannot keep %s", path);
}

/* Returns -1 if the file is not there, or was evicted before the lock was had. */
static int open_locked(const WorkerOptions *options, const char *name, int lock)
{
    g_autofree char *path = path_of(options, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (file < 0 || (flock(file, lock) == 0 && fstat(file, &about) == 0 && about.st_nlink > 0))
        return file;
    close(file);
    return -1;
}

int cache_hold(const WorkerOptions *options, const char *name)
{
    int file = open_locked(options, name, LOCK_SH);
    if (file >= 0)
        futimens(file, NULL);
    return file;
}

void cache_remove(const WorkerOptions *options, const char *name)
{
    g_autofree char *path = path_of(options, name);
    unlink(path);
}

static int latest_first(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    return (a->used_at < b->used_at) - (a->used_at > b->used_at);
}

static void entry_clear(void *entry)
{
    g_free(((Entry *)entry)->name);
}

static GArray *read_entries(const WorkerOptions *options)
{
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    g_autoptr(GDir) folder = g_dir_open(options->cache_dir, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = path_of(options, name);
        struct stat file;
        if (stat(path, &file) < 0)
            continue;
        Entry entry = {g_strdup(name), (uint64_t)file.st_size,
                       (double)file.st_mtim.tv_sec + 1e-9 * (double)file.st_mtim.tv_nsec};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, latest_first);
    return entries;
}

static bool evict(const WorkerOptions *options, const char *name)
{
    int file = open_locked(options, name, LOCK_EX | LOCK_NB);
    if (file < 0)
        return false;
    cache_remove(options, name);
    close(file);
    return true;
}

bool cache_make_room(const WorkerOptions *options, int file, uint64_t bytes, Fault *fault)
{
    g_autoptr(GArray) entries = read_entries(options);
    uint64_t kept = 0;
    for (unsigned e = 0; e < entries->len; e++)
        kept += g_array_index(entries, Entry, e).bytes;
    if (bytes > disk_room(file, 1) + kept) {
        g_autofree char *size = g_format_size(bytes);
        fault_set(fault, ERR_DISK_FULL, "the worker's disk has no room for a dataset of %s", size);
        return fault_advise(fault, "Give the worker's --cache-dir a larger disk.");
    }
    for (unsigned e = entries->len;
         e-- > 0 && (kept + bytes > options->cache_bytes || bytes > disk_room(file, 1));) {
        const Entry *entry = &g_array_index(entries, Entry, e);
        if (evict(options, entry->name))
            kept -= entry->bytes;
    }
    return true;
}

json_t *cache_list(const WorkerOptions *options)
{
    g_autoptr(GArray) entries = read_entries(options);
    json_t *names = json_array();
    for (unsigned e = 0; e < MIN(entries->len, MAX_LISTED); e++)
        json_array_append_new(names, json_string(g_array_index(entries, Entry, e).name));
    return names;
}
