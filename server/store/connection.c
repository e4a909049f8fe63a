#include "server/store/connection.h"

#include <errno.h>
#include <isa-l/crc.h>
#include <time.h>

#include "server/store/old_schema.h"
#include "server/support/embedded.h"

/* The database's user_version counts how many have been applied. */
static const char *const MIGRATIONS[] = {
    "/schema/migrations/001-create.sql",    "/schema/migrations/002-contents.sql",
    "/schema/migrations/003-drains.sql",    "/schema/migrations/004-aliases.sql",
    "/schema/migrations/005-appending.sql", "/schema/migrations/006-checkpoints.sql",
};

/* Only for a new database: they write, and a start must need no space. Pages of 8 KiB suit both a
 * job's small writes and a model's large ones. */
static const char LAYOUT[] = "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL;";

static const char WRITER_SETTINGS[] = "PRAGMA journal_mode = WAL;"
                                      "PRAGMA synchronous = FULL;"
                                      "PRAGMA journal_size_limit = 8388608;"
                                      "PRAGMA cache_size = -8192;"
                                      "PRAGMA secure_delete = FAST;"
                                      "PRAGMA foreign_keys = ON;";

/* Version 1 kept no checksums, so its chunks are taken as they are. */
static const char CONTENTS_OF_VERSION_1[] =
    "CREATE TEMP VIEW contents AS SELECT content AS name, 0 AS in_file,"
    " json_group_array(crc32(bytes)) AS checksums FROM chunks GROUP BY content";

#define FIRST_VERSION_WITH_PIECES 5
static const char NO_PIECES[] = "CREATE TEMP VIEW pieces AS SELECT id, file FROM datasets WHERE 0";

#define BUSY_TIMEOUT_MS 5000 /* for someone's sqlite3 shell */

bool connection_fault(sqlite3 *connection, Fault *fault)
{
    int status = sqlite3_errcode(connection), cause = sqlite3_system_errno(connection);
    if (status == SQLITE_FULL || (status == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT)))
        return fault_set(fault, ERR_DISK_FULL, "the server's disk is full");
    if (status == SQLITE_NOMEM)
        return fault_no_memory(fault);
    return fault_set(fault, ERR_DATABASE_ERROR, "database: %s", sqlite3_errmsg(connection));
}

bool connection_execute(sqlite3 *connection, const char *sql, Fault *fault)
{
    return sqlite3_exec(connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           connection_fault(connection, fault);
}

bool connection_number(sqlite3 *connection, const char *sql, int64_t *number, Fault *fault)
{
    sqlite3_stmt *query = NULL;
    bool read = sqlite3_prepare_v2(connection, sql, -1, &query, NULL) == SQLITE_OK &&
                sqlite3_step(query) == SQLITE_ROW;
    if (read)
        *number = sqlite3_column_int64(query, 0);
    else
        connection_fault(connection, fault);
    sqlite3_finalize(query);
    return read;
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

/* folded(text): the same for every case of it. NULL for NULL. */
static void folded(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    g_autofree char *normal = text ? g_utf8_normalize(text, -1, G_NORMALIZE_ALL_COMPOSE) : NULL;
    if (normal)
        sqlite3_result_text(context, g_utf8_casefold(normal, -1), -1, g_free);
}

/* crc32(blob) */
static void blob_crc32(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const void *bytes = sqlite3_value_blob(arguments[0]);
    size_t size = (size_t)sqlite3_value_bytes(arguments[0]);
    sqlite3_result_int64(context, (int64_t)crc32_gzip_refl(0, bytes, size));
}

static bool add_function(sqlite3 *connection, const char *name,
                         void (*function)(sqlite3_context *, int, sqlite3_value **), Fault *fault)
{
    return sqlite3_create_function(connection, name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                   function, NULL, NULL) == SQLITE_OK ||
           connection_fault(connection, fault);
}

static bool migrate(sqlite3 *connection, size_t version, Fault *fault)
{
    for (; version < G_N_ELEMENTS(MIGRATIONS); version++) {
        g_autofree char *sql =
            g_strdup_printf("BEGIN IMMEDIATE; %s; PRAGMA user_version = %zu; COMMIT",
                            embedded_text(MIGRATIONS[version]), version + 1);
        if (!connection_execute(connection, sql, fault))
            return false;
    }
    return true;
}

static bool set_up_writer(sqlite3 *connection, size_t version, Fault *fault)
{
    /* The log's files outlast the server, since a disk that fills meanwhile has no room for new
     * ones. */
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){true});
    return (version > 0 || connection_execute(connection, LAYOUT, fault)) &&
           connection_execute(connection, WRITER_SETTINGS, fault) &&
           migrate(connection, version, fault);
}

/* It may replace a reader's connection. */
static bool accept_schema(sqlite3 **connection, bool writes, size_t *version, Fault *fault)
{
    int64_t stored = 0;
    if (!connection_number(*connection, "PRAGMA user_version", &stored, fault))
        return false;
    *version = (size_t)stored;
    if (*version > G_N_ELEMENTS(MIGRATIONS))
        return fault_set(fault, ERR_DATABASE_VERSION,
                         "a newer svmpool wrote it: its version is %zu, and this one knows %zu",
                         *version, G_N_ELEMENTS(MIGRATIONS));
    return writes ? old_schema_reword(*connection, fault)
                  : old_schema_make_readable(connection, fault);
}

static bool set_up(sqlite3 *connection, bool writes, size_t version, Fault *fault)
{
    return add_function(connection, "iso_time", iso_time, fault) &&
           add_function(connection, "folded", folded, fault) &&
           add_function(connection, "crc32", blob_crc32, fault) &&
           connection_execute(connection, "PRAGMA temp_store = MEMORY", fault) &&
           (!writes || set_up_writer(connection, version, fault)) &&
           (writes || version != 1 ||
            connection_execute(connection, CONTENTS_OF_VERSION_1, fault)) &&
           (writes || version >= FIRST_VERSION_WITH_PIECES ||
            connection_execute(connection, NO_PIECES, fault)) &&
           connection_execute(connection, embedded_text("/server/store/documents.sql"), fault);
}

sqlite3 *connection_open(const char *path, bool writes, Fault *fault)
{
    int mode = writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    sqlite3 *connection;
    size_t version = 0;
    if (sqlite3_open_v2(path, &connection, mode | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        connection_fault(connection, fault);
    } else {
        sqlite3_busy_timeout(connection, BUSY_TIMEOUT_MS);
        if (accept_schema(&connection, writes, &version, fault) &&
            set_up(connection, writes, version, fault))
            return connection;
    }
    fault_prefix(fault, "cannot open %s", path);
    sqlite3_close(connection);
    return NULL;
}
