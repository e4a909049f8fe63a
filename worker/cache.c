#include "worker/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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
    return g_build_filename(options->dataset_dir, plain, NULL);
}

int cache_create(const WorkerOptions *options, Fault *fault)
{
    int file = g_mkdir_with_parents(options->dataset_dir, 0700) < 0
                   ? -1
                   : open(options->dataset_dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (file < 0) {
        fault_errno(fault, "cannot write to %s", options->dataset_dir);
        fault_advise(fault, "give --cache-dir a folder on a local disk");
    }
    return file;
}

bool cache_prepare(const WorkerOptions *options, Fault *fault)
{
    int file = cache_create(options, fault);
    return file >= 0 && close(file) == 0;
}

bool cache_add(const WorkerOptions *options, int file, const char *name, Fault *fault)
{
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", file),
                    *path = path_of(options, name);
    return linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 || errno == EEXIST ||
           fault_errno(fault, "cannot keep %s", path);
}

bool cache_touch(const WorkerOptions *options, const char *name)
{
    g_autofree char *path = path_of(options, name);
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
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
    g_autoptr(GDir) folder = g_dir_open(options->dataset_dir, 0, NULL);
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

void cache_make_room(const WorkerOptions *options, uint64_t bytes, const json_t *task)
{
    g_autoptr(GArray) entries = read_entries(options);
    for (unsigned e = 0; e < entries->len; e++) {
        const Entry *entry = &g_array_index(entries, Entry, e);
        bytes += entry->bytes;
        if (bytes > options->cache_bytes && g_strcmp0(entry->name, json_text(task, "train")) != 0 &&
            g_strcmp0(entry->name, json_text(task, "test")) != 0)
            cache_remove(options, entry->name);
    }
}

json_t *cache_list(const WorkerOptions *options)
{
    g_autoptr(GArray) entries = read_entries(options);
    json_t *names = json_array();
    for (unsigned e = 0; e < MIN(entries->len, MAX_LISTED); e++)
        json_array_append_new(names, json_string(g_array_index(entries, Entry, e).name));
    return names;
}
