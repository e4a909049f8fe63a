#include "server/store/space.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/program/disk.h"

#define RESERVE_FILE "reserve"
#define RESERVE_BYTES (8 << 20)
#define RESERVE_STEP (256 << 10)
#define SPARE_BYTES (1 << 20)

static uint64_t read_quota_left(Db *db, const Account *account)
{
    json_auto_t *values = json_pack("{s:s}", "owner", account->owner);
    uint64_t used =
        (uint64_t)db_get_number(db, "SELECT bytes FROM usage WHERE owner = :owner", values);
    return account->storage_quota - MIN(used, account->storage_quota);
}

bool store_quota_left(Store *store, const Account *account, uint64_t *left, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    *left = read_quota_left(db, account);
    return db_end(db, fault);
}

bool refuse_for_quota(const Account *account, uint64_t left, Fault *fault)
{
    fault_set(fault, ERR_STORAGE_QUOTA,
              "this would pass the storage quota of %" PRIu64 " bytes, of which %" PRIu64
              " are left",
              account->storage_quota, left);
    return fault_advise(fault, "delete datasets, models, or jobs that have an output");
}

void require_room(Db *db, const Account *account, uint64_t bytes)
{
    if (!account->storage_quota)
        return;
    uint64_t left = read_quota_left(db, account);
    if (bytes > left)
        refuse_for_quota(account, left, db_refuse(db));
}

/* The owner's total of claims. Call it with the lock held. */
static uint64_t *claims_of(Store *store, const char *owner)
{
    uint64_t *total = g_hash_table_lookup(store->claims, owner);
    if (!total) {
        total = g_new0(uint64_t, 1);
        g_hash_table_insert(store->claims, g_strdup(owner), total);
    }
    return total;
}

bool store_claim(Store *store, const Account *account, uint64_t *claimed, uint64_t size,
                 Fault *fault)
{
    if (!account->storage_quota || size <= *claimed)
        return true;
    uint64_t left;
    if (!store_quota_left(store, account, &left, fault))
        return false;

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->claims_lock);
    uint64_t *total = claims_of(store, account->owner), others = *total - *claimed;
    left -= MIN(others, left);
    if (size > left)
        return refuse_for_quota(account, left, fault);
    *total = others + size;
    *claimed = size;
    return true;
}

void store_release(Store *store, const char *owner, uint64_t *claimed)
{
    if (!*claimed)
        return;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->claims_lock);
    *claims_of(store, owner) -= *claimed;
    *claimed = 0;
}

uint64_t store_free_bytes(const Store *store)
{
    return disk_room(store->lock, 0);
}

uint64_t store_upload_room(const Store *store)
{
    return disk_room(store->lock, 1);
}

uint64_t store_result_room(const Store *store)
{
    return disk_room(store->lock, 0.5);
}

bool refuse_for_disk(const char *what, Fault *fault)
{
    return fault_set(fault, ERR_DISK_FULL, "the server's disk is too full for %s", what);
}

static uint64_t reserve_size(const Store *store)
{
    struct stat file;
    return fstatat(store->lock, RESERVE_FILE, &file, 0) == 0 ? (uint64_t)file.st_size : 0;
}

static bool resize_reserve(Store *store, uint64_t from, uint64_t to)
{
    int file = openat(store->lock, RESERVE_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool resized = (to > from ? posix_fallocate(file, 0, to) : ftruncate(file, to)) == 0;
    close(file);
    return resized;
}

void store_keep_reserve(Store *store)
{
    uint64_t size = reserve_size(store), room = store_free_bytes(store);
    if (size < RESERVE_BYTES && room > SPARE_BYTES)
        resize_reserve(store, size, MIN(size + room - SPARE_BYTES, RESERVE_BYTES));
}

bool store_spend_reserve(Store *store)
{
    uint64_t size = reserve_size(store);
    return size > 0 && resize_reserve(store, size, size - MIN(size, RESERVE_STEP));
}

bool store_check_space(Store *store, Fault *fault)
{
    store_keep_reserve(store);
    return (reserve_size(store) >= RESERVE_BYTES && store_free_bytes(store) >= SPARE_BYTES) ||
           fault_set(fault, ERR_DISK_FULL, "the server's disk is full");
}
