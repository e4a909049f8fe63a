#include "server/store/upkeep.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "server/store/datasets.h"

#define RESERVE_NAME "reserve"
#define RESERVE_BYTES (8 << 20)
#define SPARE_BYTES (1 << 20)
#define MAX_FLOOR_BYTES (UINT64_C(1) << 30)
#define BATCH 100 /* rows in one transaction: everyone waits for it */

static int delete_expired(Db *db, const char *sql, int64_t age)
{
    json_auto_t *values = json_pack("{s:I, s:i}", "age", (json_int_t)age, "batch", BATCH);
    return age ? db_run(db, sql, values) : 0;
}

bool store_collect(Store *store, const Retention *retention, bool *more, Fault *fault)
{
    Db *db = store->db;
    db_begin(db, DB_WRITE_DURABLY);
    int datasets = delete_expired(
        db,
        "DELETE FROM datasets WHERE seq IN (SELECT seq FROM datasets WHERE created_at < :now - :age"
        " AND id NOT IN (SELECT train FROM tasks UNION SELECT ifnull(test, '') FROM tasks)"
        " AND id NOT IN (SELECT ifnull(spec ->> 'test_dataset', '') FROM jobs"
        "                WHERE created_at >= :now - :age)"
        " AND NOT EXISTS (SELECT 1 FROM jobs WHERE dataset = datasets.id"
        "                 AND jobs.created_at >= :now - :age) LIMIT :batch)",
        retention->datasets);
    int models = delete_expired(
        db,
        "DELETE FROM models WHERE seq IN (SELECT seq FROM models WHERE created_at < :now - :age"
        " AND id NOT IN (SELECT ifnull(model, '') FROM tasks) LIMIT :batch)",
        retention->models);
    int jobs =
        delete_expired(db,
                       "DELETE FROM jobs WHERE seq IN"
                       " (SELECT seq FROM jobs WHERE finished_at < :now - :age LIMIT :batch)",
                       retention->jobs);
    db_run(db, "PRAGMA incremental_vacuum(1024)", NULL);
    json_auto_t *free_pages = db_get(db, "PRAGMA freelist_count", NULL);
    *more =
        datasets == BATCH || models == BATCH || jobs == BATCH || json_integer_value(free_pages) > 0;
    return db_end(db, fault) && (*more || store_sweep_datasets(store, fault));
}

uint64_t store_free_bytes(const Store *store)
{
    struct statvfs disk;
    return fstatvfs(store->lock, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : 0;
}

uint64_t store_upload_room(const Store *store)
{
    struct statvfs disk;
    if (fstatvfs(store->lock, &disk) < 0)
        return 0;
    uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize;
    uint64_t kept = MIN((uint64_t)disk.f_blocks * disk.f_frsize / 10, MAX_FLOOR_BYTES);
    return available - MIN(kept, available);
}

void store_keep_reserve(Store *store)
{
    if (faccessat(store->lock, RESERVE_NAME, F_OK, 0) == 0 ||
        store_free_bytes(store) < RESERVE_BYTES + SPARE_BYTES)
        return;
    int file = openat(store->lock, RESERVE_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    if (posix_fallocate(file, 0, RESERVE_BYTES) != 0)
        store_spend_reserve(store);
    close(file);
}

bool store_check_space(Store *store, Fault *fault)
{
    store_keep_reserve(store);
    return faccessat(store->lock, RESERVE_NAME, F_OK, 0) == 0 ||
           fault_set(fault, FAULT_NO_SPACE, "disk_full", "the server's disk is full");
}

bool store_spend_reserve(Store *store)
{
    return unlinkat(store->lock, RESERVE_NAME, 0) == 0;
}
