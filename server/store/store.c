#include "server/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/datasets.h"
#include "server/store/upkeep.h"

#define ID_BYTES 12

static bool claim_directory(Store *store, Fault *fault)
{
    if (g_mkdir_with_parents(store->dataset_dir, 0700) < 0)
        return fault_errno(fault, "cannot create %s", store->dataset_dir);
    store->lock = open(store->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock < 0)
        return fault_errno(fault, "cannot open %s", store->directory);
    if (flock(store->lock, LOCK_EX | LOCK_NB) < 0)
        return errno == EWOULDBLOCK ? fault_set(fault, FAULT_CONFLICT, "data_dir_in_use",
                                                "another server is using %s", store->directory)
                                    : fault_errno(fault, "cannot lock %s", store->directory);
    /* A volume that another user owns cannot be changed; the umask still guards what is in it. */
    if (fchmod(store->lock, 0700) < 0 && errno != EPERM)
        return fault_errno(fault, "cannot make %s private", store->directory);
    return true;
}

Store *store_open(const char *directory, Fault *fault)
{
    Store *store = g_new0(Store, 1);
    store->directory = g_canonicalize_filename(directory, NULL);
    store->dataset_dir = g_build_filename(store->directory, "datasets", NULL);
    store->lock = -1;
    g_rw_lock_init(&store->files);

    g_autofree char *path = g_build_filename(store->directory, "svmpool.db", NULL);
    if (claim_directory(store, fault)) {
        store->db = db_open(path, fault);
        if (!store->db && fault->kind == FAULT_NO_SPACE && store_spend_reserve(store))
            store->db = db_open(path, fault);
    }
    if (store->db && store_sweep_datasets(store, fault))
        return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store)
{
    g_clear_pointer(&store->db, db_close);
    if (store->lock >= 0)
        close(store->lock);
    g_rw_lock_clear(&store->files);
    g_free(store->dataset_dir);
    g_free(store->directory);
    g_free(store);
}

bool store_check(Store *store, Fault *fault)
{
    db_begin(store->db, DB_READ);
    json_decref(db_get(store->db, "SELECT max(seq) FROM jobs", NULL));
    return db_end(store->db, fault);
}

char *new_id(const char *prefix)
{
    unsigned char random[ID_BYTES];
    char hex[2 * ID_BYTES + 1];
    randombytes_buf(random, sizeof random);
    return g_strconcat(prefix, "_", sodium_bin2hex(hex, sizeof hex, random, sizeof random), NULL);
}
