#include "server/store/connection.h"

#include <errno.h>
#include <time.h>

#include "server/embedded.h"

/* The database's user_version counts how many have been applied. */
static const char *const MIGRATIONS[] = {
    "/schema/migrations/001-create.sql",
};

/* Pages of 8 KiB suit both a job's small writes and a model's large ones. The log is normally
 * emptied by db_tidy(); under unbroken load, at 128 MiB. */
static const char SETTINGS[] = "PRAGMA page_size = 8192;"
                               "PRAGMA auto_vacuum = INCREMENTAL;"
                               "PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = FULL;"
                               "PRAGMA wal_autocheckpoint = 16384;"
                               "PRAGMA journal_size_limit = 150000000;"
                               "PRAGMA cache_size = -8192;"
                               "PRAGMA temp_store = MEMORY;"
                               "PRAGMA secure_delete = FAST;"
                               "PRAGMA foreign_keys = ON;";

#define BUSY_TIMEOUT_MS 5000 /* for someone's sqlite3 shell */

bool connection_fault(sqlite3 *connection, Fault *fault)
{
    int status = sqlite3_errcode(connection), cause = sqlite3_system_errno(connection);
    if (status == SQLITE_FULL || (status == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT)))
        return fault_set(fault, FAULT_NO_SPACE, "disk_full", "the server's disk is full");
    if (status == SQLITE_NOMEM)
        return fault_no_memory(fault);
    return fault_set(fault, FAULT_INTERNAL, "database_error", "database: %s",
                     sqlite3_errmsg(connection));
}

static bool execute(sqlite3 *connection, const char *sql, Fault *fault)
{
    return sqlite3_exec(connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           connection_fault(connection, fault);
}

/* iso_time(microseconds), or NULL for NULL. */
static void iso_time(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    int64_t microseconds = sqlite3_value_int64(arguments[0]);
    struct tm parts;
    char seconds[32];
    strftime(seconds, sizeof seconds, "%FT%T",
             gmtime_r(&(time_t){microseconds / G_TIME_SPAN_SECOND}, &parts));
    sqlite3_result_text(
        context, g_strdup_printf("%s.%06dZ", seconds, (int)(microseconds % G_TIME_SPAN_SECOND)), -1,
        g_free);
}

static bool read_version(sqlite3 *connection, size_t *version, Fault *fault)
{
    sqlite3_stmt *query = NULL;
    bool read =
        sqlite3_prepare_v2(connection, "PRAGMA user_version", -1, &query, NULL) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW;
    if (read)
        *version = (size_t)sqlite3_column_int64(query, 0);
    else
        connection_fault(connection, fault);
    sqlite3_finalize(query);
    return read;
}

static bool migrate(sqlite3 *connection, size_t version, Fault *fault)
{
    for (; version < G_N_ELEMENTS(MIGRATIONS); version++) {
        g_autofree char *sql =
            g_strdup_printf("BEGIN IMMEDIATE; %s; PRAGMA user_version = %zu; COMMIT",
                            embedded_text(MIGRATIONS[version]), version + 1);
        if (!execute(connection, sql, fault))
            return false;
    }
    return true;
}

static bool set_up(sqlite3 *connection, Fault *fault)
{
    sqlite3_busy_timeout(connection, BUSY_TIMEOUT_MS);
    sqlite3_create_function(connection, "iso_time", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            iso_time, NULL, NULL);
    size_t version = 0;
    if (!read_version(connection, &version, fault))
        return false;
    if (version > G_N_ELEMENTS(MIGRATIONS))
        return fault_set(fault, FAULT_CONFLICT, "database_version",
                         "a newer svmpool wrote it: its version is %zu, and this one knows %zu",
                         version, G_N_ELEMENTS(MIGRATIONS));
    return execute(connection, SETTINGS, fault) && migrate(connection, version, fault) &&
           execute(connection, embedded_text("/server/store/documents.sql"), fault);
}

sqlite3 *connection_open(const char *path, Fault *fault)
{
    sqlite3 *connection;
    int status = sqlite3_open_v2(
        path, &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    if (status == SQLITE_OK ? set_up(connection, fault) : connection_fault(connection, fault))
        return connection;
    fault_prefix(fault, "cannot open %s", path);
    sqlite3_close(connection);
    return NULL;
}

bool connection_checkpoint(const char *path)
{
    sqlite3 *own;
    bool moved = sqlite3_open_v2(path, &own, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
                 execute(own, "PRAGMA wal_checkpoint(PASSIVE)", &(Fault){0});
    sqlite3_close(own);
    return moved;
}
