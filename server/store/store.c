#include "server/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/files.h"
#include "server/store/space.h"

#define ID_BYTES 12

static Store *store_new(const char *directory)
{
    Store *store = g_new0(Store, 1);
    store->directory = g_canonicalize_filename(directory, NULL);
    store->dataset_dir = g_build_filename(store->directory, DATASET_FOLDER, NULL);
    store->content_dir = g_build_filename(store->directory, CONTENT_FOLDER, NULL);
    store->lock = -1;
    g_mutex_init(&store->files_lock);
    store->pinned = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&store->claims_lock);
    store->claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return store;
}

static bool make_folder(const char *path, Fault *fault)
{
    return g_mkdir_with_parents(path, 0700) == 0 || fault_errno(fault, "cannot create %s", path);
}

bool make_subfolders(const char *directory, Fault *fault)
{
    g_autofree char *datasets = g_build_filename(directory, DATASET_FOLDER, NULL);
    g_autofree char *contents = g_build_filename(directory, CONTENT_FOLDER, NULL);
    return make_folder(datasets, fault) && make_folder(contents, fault);
}

static bool claim_directory(Store *store, Fault *fault)
{
    if (!make_folder(store->directory, fault))
        return false;
    store->lock = open(store->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock < 0)
        return fault_errno(fault, "cannot open %s", store->directory);
    if (flock(store->lock, LOCK_EX | LOCK_NB) < 0)
        return errno == EWOULDBLOCK ? fault_set(fault, ERR_DATA_DIR_IN_USE,
                                                "another server is using %s", store->directory)
                                    : fault_errno(fault, "cannot lock %s", store->directory);
    /* A volume that another user owns cannot be changed; the umask still guards what is in it. */
    if (fchmod(store->lock, 0700) < 0 && errno != EPERM)
        return fault_errno(fault, "cannot make %s private", store->directory);
    return true;
}

/* Without its database, the files that a restore has copied would be swept away as unused. */
static bool check_not_restoring(const Store *store, Fault *fault)
{
    if (faccessat(store->lock, RESTORING_FILE, F_OK, 0) < 0)
        return true;
    fault_set(fault, ERR_BACKUP_DAMAGED, "a restore into %s has not finished", store->directory);
    return fault_advise(fault, "if it was interrupted, empty the folder and restore again");
}

static bool open_database(Store *store, Fault *fault)
{
    g_autofree char *path = g_build_filename(store->directory, DATABASE_FILE, NULL);
    if (make_subfolders(store->directory, fault))
        store->db = db_open(path, true, fault);
    return store->db != NULL;
}

Store *store_open(const char *directory, Fault *fault)
{
    g_autoptr(Store) store = store_new(directory);
    if (!claim_directory(store, fault) || !check_not_restoring(store, fault))
        return NULL;
    while (!open_database(store, fault)) {
        if (fault->kind != FAULT_NO_SPACE)
            return NULL;
        if (!store_spend_reserve(store)) {
            fault_advise(fault,
                         "creating or upgrading it needs space: free some, or enlarge the disk");
            return NULL;
        }
    }
    return store_sweep_files(store, fault) ? g_steal_pointer(&store) : NULL;
}

Store *store_open_read_only(const char *directory, Fault *fault)
{
    g_autoptr(Store) store = store_new(directory);
    g_autofree char *path = g_build_filename(store->directory, DATABASE_FILE, NULL);
    store->db = db_open(path, false, fault);
    return store->db ? g_steal_pointer(&store) : NULL;
}

void store_close(Store *store)
{
    g_clear_pointer(&store->db, db_close);
    if (store->lock >= 0)
        close(store->lock);
    g_hash_table_destroy(store->claims);
    g_mutex_clear(&store->claims_lock);
    g_ptr_array_unref(store->pinned);
    g_mutex_clear(&store->files_lock);
    g_free(store->content_dir);
    g_free(store->dataset_dir);
    g_free(store->directory);
    g_free(store);
}

bool store_check(Store *store, Fault *fault)
{
    json_auto_t *answer = db_read(store->db, "SELECT max(seq) FROM jobs", NULL, fault);
    return answer != NULL;
}

char *random_hex(size_t bytes)
{
    g_autofree unsigned char *random = g_malloc(bytes);
    randombytes_buf(random, bytes);
    return sodium_bin2hex(g_malloc(2 * bytes + 1), 2 * bytes + 1, random, bytes);
}

char *new_id(const char *prefix)
{
    g_autofree char *digits = random_hex(ID_BYTES);
    return g_strconcat(prefix, "_", digits, NULL);
}

bool looks_like_id(const char *text)
{
    const char *digits = strchr(text, '_');
    const size_t count = 2 * (size_t)ID_BYTES;
    return digits && strlen(++digits) == count && strspn(digits, "0123456789abcdef") == count;
}
