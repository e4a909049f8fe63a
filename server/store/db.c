#include "server/store/db.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "core/base/json_text.h"
#include "server/store/connection.h"

#define READERS 4
/* 4 MiB. A short log makes a short checkpoint, which the reserve can pay for on a full disk. */
#define LOG_PAGES 512
/* SQLite takes a read that begins during a checkpoint for an earlier one, now and then. */
#define CHECKPOINT_ATTEMPTS 2
/* A page of large documents ends early. */
#define PAGE_BYTES (2 << 20)

struct Db {
    Database *database;
    sqlite3 *connection;
    GHashTable *statements;
    int64_t now;
    bool failed;
    Fault fault;
    atomic_uint turns; /* a reader's: one more at each begin and end, so odd during a read */
};

struct Database {
    GPtrArray *readers;
    GAsyncQueue *idle_readers;
    atomic_bool in_doubt;

    GMutex lock; /* over what follows, and held through each write */
    Db *writer;
    bool syncs;        /* what PRAGMA synchronous is set to */
    int log_pages;     /* 0 after a checkpoint */
    int checkpoint_at; /* this many of them */
    bool written;      /* since the last db_tidy() */
};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* Takes the connection, which is NULL after a fault. */
static Db *db_new(Database *database, sqlite3 *connection)
{
    if (!connection)
        return NULL;
    Db *db = g_new0(Db, 1);
    db->database = database;
    db->connection = connection;
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    return db;
}

static void db_free(void *pointer)
{
    Db *db = pointer;
    g_hash_table_destroy(db->statements);
    sqlite3_close(db->connection);
    g_free(db);
}

void db_close(Database *database)
{
    g_async_queue_unref(database->idle_readers);
    g_ptr_array_unref(database->readers);
    g_clear_pointer(&database->writer, db_free); /* the last to close empties the log */
    g_mutex_clear(&database->lock);
    g_free(database);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, db_close)

static bool add_reader(Database *database, const char *path, Fault *fault)
{
    Db *reader = db_new(database, connection_open(path, false, fault));
    if (!reader)
        return false;
    g_ptr_array_add(database->readers, reader);
    g_async_queue_push(database->idle_readers, reader);
    return true;
}

/* It takes the place of SQLite's own checkpoints, which would give way to every reader. */
static int note_commit(void *pointer, sqlite3 *connection, const char *name, int log_pages)
{
    (void)connection, (void)name;
    Database *database = pointer;
    database->log_pages = log_pages;
    database->written = true;
    database->in_doubt = false; /* it has overwritten the failed one */
    return SQLITE_OK;
}

Database *db_open(const char *path, bool writable, Fault *fault)
{
    g_autoptr(Database) database = g_new0(Database, 1);
    database->readers = g_ptr_array_new_with_free_func(db_free);
    database->idle_readers = g_async_queue_new();
    g_mutex_init(&database->lock);
    database->syncs = true;
    database->checkpoint_at = LOG_PAGES;
    if (writable) {
        database->writer = db_new(database, connection_open(path, true, fault));
        if (!database->writer)
            return NULL;
        sqlite3_wal_hook(database->writer->connection, note_commit, database);
    }
    for (int r = 0; r < (writable ? READERS : 1); r++)
        if (!add_reader(database, path, fault))
            return NULL;
    return g_steal_pointer(&database);
}

Fault *db_refuse(Db *db)
{
    static _Thread_local Fault ignored;
    Fault *first = db->failed ? &ignored : &db->fault;
    db->failed = true;
    return first;
}

static bool check(Db *db, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    return connection_fault(db->connection, db_refuse(db));
}

static int bind_value(sqlite3_stmt *statement, int index, const json_t *value)
{
    if (json_is_string(value))
        return sqlite3_bind_text(statement, index, json_string_value(value), -1, SQLITE_STATIC);
    if (json_is_integer(value))
        return sqlite3_bind_int64(statement, index, json_integer_value(value));
    if (json_is_real(value))
        return sqlite3_bind_double(statement, index, json_real_value(value));
    if (json_is_boolean(value))
        return sqlite3_bind_int(statement, index, json_is_true(value));
    if (json_is_object(value) || json_is_array(value))
        return sqlite3_bind_text(statement, index, g_string_free(json_to_text(value), false), -1,
                                 g_free);
    return sqlite3_bind_null(statement, index);
}

/* A statement in use, or NULL after a failure. */
typedef sqlite3_stmt Query;

static void query_finish(Query *query)
{
    sqlite3_reset(query);
    sqlite3_clear_bindings(query);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_finish)

static Query *query_start(Db *db, const char *sql, const json_t *values)
{
    if (db->failed)
        return NULL;
    Query *query = g_hash_table_lookup(db->statements, sql);
    if (!query) {
        if (!check(db, sqlite3_prepare_v3(db->connection, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                          &query, NULL)))
            return NULL;
        g_hash_table_insert(db->statements, (void *)sql, query);
    }
    for (int index = 1; index <= sqlite3_bind_parameter_count(query); index++) {
        const char *name = sqlite3_bind_parameter_name(query, index) + 1;
        check(db, g_str_equal(name, "now")
                      ? sqlite3_bind_int64(query, index, db->now)
                      : bind_value(query, index, json_object_get(values, name)));
    }
    return query;
}

static bool next_row(Db *db, Query *query)
{
    if (db->failed)
        return false;
    int status = sqlite3_step(query);
    return check(db, status) && status == SQLITE_ROW;
}

/* NULL for an SQL null, and after a failure. */
static const void *first_bytes(Db *db, Query *query)
{
    const void *bytes = sqlite3_column_blob(query, 0);
    if (!bytes && sqlite3_errcode(db->connection) == SQLITE_NOMEM)
        fault_no_memory(db_refuse(db));
    return bytes;
}

static json_t *first_column(Db *db, Query *query)
{
    const char *text = first_bytes(db, query);
    if (!text)
        return json_null();
    json_error_t error;
    json_t *value =
        json_loadb(text, (size_t)sqlite3_column_bytes(query, 0), JSON_DECODE_ANY, &error);
    if (!value)
        fault_set(db_refuse(db), ERR_DATABASE_ERROR, "a row is damaged: %s", error.text);
    return value;
}

int db_run_blob(Db *db, const char *sql, const json_t *values, const void *bytes, size_t size)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    if (query && bytes)
        check(db, sqlite3_bind_blob64(query, sqlite3_bind_parameter_index(query, ":bytes"), bytes,
                                      size, SQLITE_STATIC));
    while (next_row(db, query))
        continue;
    return db->failed ? 0 : sqlite3_changes(db->connection);
}

int db_run(Db *db, const char *sql, const json_t *values)
{
    return db_run_blob(db, sql, values, NULL, 0);
}

json_t *db_get(Db *db, const char *sql, const json_t *values)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    return next_row(db, query) ? first_column(db, query) : NULL;
}

int64_t db_get_number(Db *db, const char *sql, const json_t *values)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    return next_row(db, query) ? sqlite3_column_int64(query, 0) : 0;
}

GBytes *db_get_bytes(Db *db, const char *sql, const json_t *values)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    const void *bytes = next_row(db, query) ? first_bytes(db, query) : NULL;
    return bytes ? g_bytes_new(bytes, (size_t)sqlite3_column_bytes(query, 0)) : NULL;
}

json_t *db_all(Db *db, const char *sql, const json_t *values)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    json_t *rows = json_array();
    while (next_row(db, query))
        json_array_append_new(rows, first_column(db, query));
    return rows;
}

json_t *page_json(json_t *items, int64_t next_after)
{
    return json_pack("{s:o, s:o}", "items", items, "next_page_token",
                     next_after ? json_sprintf("%" PRId64, next_after) : json_null());
}

json_t *db_page(Db *db, const char *sql, json_t *values, Page page)
{
    json_object_set_new(values, "after", page.after ? json_integer(page.after) : json_null());
    g_autoptr(Query) query = query_start(db, sql, values);
    json_t *items = json_array();
    int64_t last = 0, bytes = 0;
    while (next_row(db, query)) {
        if ((int64_t)json_array_size(items) == page.size || bytes > PAGE_BYTES)
            return page_json(items, last);
        json_array_append_new(items, first_column(db, query));
        bytes += sqlite3_column_bytes(query, 0);
        last = sqlite3_column_int64(query, 1);
    }
    return page_json(items, 0);
}

/* Some failures roll back by themselves. */
static void roll_back(Db *db)
{
    if (!sqlite3_get_autocommit(db->connection))
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
}

static Db *start(Db *db)
{
    roll_back(db); /* in case even that failed the last time */
    db->failed = false;
    db->now = g_get_real_time();
    return db;
}

Db *db_begin(Database *database, DbAccess access)
{
    if (access == DB_READ) {
        Db *db = start(g_async_queue_pop(database->idle_readers));
        db->turns++;
        db_run(db, "BEGIN", NULL);
        return db;
    }

    g_mutex_lock(&database->lock);
    Db *db = start(database->writer);
    bool syncs = access == DB_WRITE_DURABLY;
    const char *pragma = syncs ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL";
    if (syncs != database->syncs &&
        check(db, sqlite3_exec(db->connection, pragma, NULL, NULL, NULL)))
        database->syncs = syncs;
    db_run(db, "BEGIN IMMEDIATE", NULL);
    return db;
}

static void await_reads_under_way(const Database *database)
{
    unsigned turns[READERS];
    Db *const *readers = (Db *const *)database->readers->pdata;
    for (int r = 0; r < READERS; r++)
        turns[r] = readers[r]->turns;
    for (int r = 0; r < READERS; r++)
        while (turns[r] % 2 && readers[r]->turns == turns[r])
            g_usleep(G_TIME_SPAN_MILLISECOND / 4);
}

static bool move_log(Database *database)
{
    int pages, moved;
    await_reads_under_way(database);
    return sqlite3_wal_checkpoint_v2(database->writer->connection, "main",
                                     SQLITE_CHECKPOINT_PASSIVE, &pages, &moved) == SQLITE_OK &&
           moved == pages;
}

/* Earlier reads keep the log from being moved, and then from being started again, so overlapping
 * ones could make it grow for ever. It waits for the store's own, which are short. If another
 * process is reading, such as a backup, it tries again when the log has grown by as much again. */
static void checkpoint(Database *database)
{
    bool moved = false;
    for (int attempt = 0; attempt < CHECKPOINT_ATTEMPTS && !moved; attempt++)
        moved = move_log(database);
    if (moved) {
        await_reads_under_way(database);
        database->log_pages = 0;
    }
    database->checkpoint_at = database->log_pages + LOG_PAGES;
}

bool db_end(Db *db, Fault *fault)
{
    Database *database = db->database;
    bool commits = !db->failed;
    db_run(db, "COMMIT", NULL);
    roll_back(db);
    bool ok = !db->failed;
    if (!ok)
        *fault = db->fault;
    if (db != database->writer) {
        db->turns++;
        g_async_queue_push_front(database->idle_readers, db);
        return ok;
    }

    /* If only the sync failed, the log holds the whole transaction. */
    if (commits && !ok && fault->kind != FAULT_NO_SPACE)
        database->in_doubt = true;
    if (database->log_pages >= database->checkpoint_at)
        checkpoint(database);
    g_mutex_unlock(&database->lock);
    return ok;
}

void db_checkpoint(Database *database)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&database->lock);
    checkpoint(database);
}

void db_tidy(Database *database)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&database->lock);
    if (database->log_pages > 0 && !database->written)
        checkpoint(database);
    database->written = false;
}

bool db_in_doubt(Database *database)
{
    return database->in_doubt;
}

json_t *db_end_with(Db *db, json_t *result, Fault *fault)
{
    if (db_end(db, fault))
        return result;
    json_decref(result);
    return NULL;
}

json_t *db_read(Database *database, const char *sql, json_t *values, Fault *fault)
{
    Db *db = db_begin(database, DB_READ);
    json_t *row = db_get(db, sql, values);
    json_t *result = db_end_with(db, row ? row : json_null(), fault);
    json_decref(values);
    return result;
}
