#include "server/store/upkeep.h"

#include "core/wire/message.h"
#include "server/store/files.h"

/* Long work is cut into short transactions, with a pause after each in which others can write. */
#define PAUSE G_TIME_SPAN_MILLISECOND
#define EXPIRY_TIME (20 * G_TIME_SPAN_MILLISECOND)
#define EXPIRY_ROWS 100
#define VACUUM_PAGES 128
#define VACUUMS_PER_CALL 32

bool commit_from_reserve(Store *store, DbAccess access, Transaction *body, json_t *values,
                         Fault *fault)
{
    for (;;) {
        Db *db = db_begin(store->db, access);
        body(db, values);
        if (db_end(db, fault))
            return true;
        if (fault->kind != FAULT_NO_SPACE || !store_spend_reserve(store))
            return false;
        db_checkpoint(store->db); /* after which the log's space can be used again */
    }
}

static void delete_some_chunks(Db *db, json_t *discarded)
{
    db_run(db,
           "DELETE FROM chunks WHERE rowid IN"
           " (SELECT rowid FROM chunks WHERE content = :name LIMIT 4)",
           discarded);
    db_run(db,
           "DELETE FROM discarded WHERE seq = :seq AND name = :name"
           " AND NOT EXISTS (SELECT 1 FROM chunks WHERE content = :name)",
           discarded);
}

void purge_discarded(Store *store)
{
    for (Fault fault;; g_usleep(PAUSE)) {
        json_auto_t *row = db_read(store->db,
                                   "SELECT json_object('seq', seq, 'folder', folder, 'name', name)"
                                   " FROM discarded ORDER BY seq DESC LIMIT 1",
                                   NULL, &fault);
        if (!json_is_object(row) ||
            !store_remove_unused(store, json_text(row, "folder"), json_text(row, "name"), &fault) ||
            !commit_from_reserve(store, DB_WRITE, delete_some_chunks, row, &fault))
            return;
    }
}

/* :datasets, :models and :jobs are the times to keep each for. */
static const struct {
    const char *expired;
    const char *deletion;
} EXPIRIES[] = {
    {"SELECT seq FROM datasets WHERE :datasets AND created_at < :now - :datasets"
     " AND NOT EXISTS (SELECT 1 FROM tasks WHERE train = datasets.id OR test = datasets.id)"
     " AND ifnull((SELECT created_at FROM jobs WHERE dataset = datasets.id"
     "             ORDER BY seq DESC LIMIT 1), 0) < :now - :datasets"
     " AND NOT EXISTS (SELECT 1 FROM jobs"
     "                 WHERE json_extract(spec, '$.test_dataset') = +datasets.id"
     "                 AND jobs.created_at >= :now - :datasets) LIMIT :rows",
     "DELETE FROM datasets WHERE seq = :seq"},
    {"SELECT seq FROM models WHERE :models AND created_at < :now - :models"
     " AND NOT EXISTS (SELECT 1 FROM tasks WHERE model = models.id OR live_model = models.id"
     "                 OR warm_start = models.id)"
     " AND id NOT IN (SELECT model FROM aliases UNION ALL"
     "                SELECT previous FROM aliases_with_previous WHERE previous NOT NULL) LIMIT "
     ":rows",
     "DELETE FROM models WHERE seq = :seq"},
    {"SELECT seq FROM jobs WHERE :jobs AND finished_at < :now - :jobs LIMIT :rows",
     "DELETE FROM jobs WHERE seq = :seq"},
};

/* Row by row, since one job may have thousands of parts and events. Sets :seq if it finds any. */
static void delete_expired(Db *db, json_t *values)
{
    int64_t deadline = g_get_monotonic_time() + EXPIRY_TIME;
    for (size_t e = 0; e < G_N_ELEMENTS(EXPIRIES); e++) {
        json_auto_t *expired = db_all(db, EXPIRIES[e].expired, values);
        for (size_t r = 0; r < json_array_size(expired); r++) {
            json_object_set(values, "seq", json_array_get(expired, r));
            db_run(db, EXPIRIES[e].deletion, values);
            if (g_get_monotonic_time() > deadline)
                break;
        }
    }
}

bool store_collect(Store *store, const Retention *retention, bool *more, Fault *fault)
{
    json_auto_t *values = json_pack(
        "{s:I, s:I, s:I, s:i}", "datasets", (json_int_t)retention->datasets, "models",
        (json_int_t)retention->models, "jobs", (json_int_t)retention->jobs, "rows", EXPIRY_ROWS);
    if (!commit_from_reserve(store, DB_WRITE_DURABLY, delete_expired, values, fault))
        return false;
    purge_discarded(store);
    *more = json_object_get(values, "seq") != NULL;
    return *more || store_sweep_files(store, fault);
}

static bool has_free_pages(Store *store)
{
    json_auto_t *pages = db_read(store->db, "PRAGMA freelist_count", NULL, &(Fault){0});
    return json_integer_value(pages) >= VACUUM_PAGES;
}

static void vacuum(Db *db, json_t *values)
{
    db_run(db, "PRAGMA incremental_vacuum(" G_STRINGIFY(VACUUM_PAGES) ")", values);
}

void store_tidy(Store *store)
{
    purge_discarded(store);
    for (int v = 0; v < VACUUMS_PER_CALL && has_free_pages(store); v++, g_usleep(PAUSE))
        if (!commit_from_reserve(store, DB_WRITE, vacuum, NULL, &(Fault){0}))
            break;
    db_tidy(store->db);
    store_keep_reserve(store);
}
