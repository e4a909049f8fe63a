#include "server/store/db.h"

#include <inttypes.h>
#include <string.h>

#include "server/json_text.h"
#include "server/store/connection.h"

/* A page of large documents ends early, since everyone waits while it is read. */
#define PAGE_BYTES (2 << 20)

struct Db {
    GMutex lock; /* over the connection and its transaction */
    sqlite3 *connection;
    GHashTable *statements;
    DbAccess access;
    bool syncs; /* what PRAGMA synchronous is set to */
    int64_t now;
    bool failed;
    Fault fault;
    int64_t changes_seen, changes_tidied; /* db_tidy()'s own */
};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

Db *db_open(const char *path, Fault *fault)
{
    sqlite3 *connection = connection_open(path, fault);
    if (!connection)
        return NULL;
    Db *db = g_new0(Db, 1);
    g_mutex_init(&db->lock);
    db->connection = connection;
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    db->syncs = true;
    return db;
}

void db_close(Db *db)
{
    g_hash_table_destroy(db->statements);
    sqlite3_close(db->connection);
    g_mutex_clear(&db->lock);
    g_free(db);
}

bool db_ok(const Db *db)
{
    return !db->failed;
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

static json_t *first_column(Db *db, Query *query)
{
    json_error_t error;
    const char *text = (const char *)sqlite3_column_text(query, 0);
    json_t *value = json_loads(text ? text : "null", JSON_DECODE_ANY, &error);
    if (!value)
        fault_set(db_refuse(db), FAULT_INTERNAL, "database_error", "a row is damaged: %s",
                  error.text);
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

GBytes *db_get_text(Db *db, const char *sql, const json_t *values)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    const void *text = next_row(db, query) ? sqlite3_column_text(query, 0) : NULL;
    return text ? g_bytes_new(text, (size_t)sqlite3_column_bytes(query, 0)) : NULL;
}

json_t *db_all(Db *db, const char *sql, const json_t *values)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    json_t *rows = json_array();
    while (next_row(db, query))
        json_array_append_new(rows, first_column(db, query));
    return rows;
}

size_t db_get_blob(Db *db, const char *sql, const json_t *values, void *out, size_t capacity)
{
    g_autoptr(Query) query = query_start(db, sql, values);
    const void *blob = next_row(db, query) ? sqlite3_column_blob(query, 0) : NULL;
    size_t size = blob ? (size_t)sqlite3_column_bytes(query, 0) : 0;
    if (size == 0 || size > capacity)
        return 0;
    memcpy(out, blob, size);
    return size;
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

void db_begin(Db *db, DbAccess access)
{
    g_mutex_lock(&db->lock);
    db->access = access;
    db->failed = false;
    db->now = g_get_real_time();
    if (access == DB_READ) /* the lock keeps the only writer out */
        return;

    bool syncs = access == DB_WRITE_DURABLY;
    const char *pragma = syncs ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL";
    if (syncs != db->syncs && check(db, sqlite3_exec(db->connection, pragma, NULL, NULL, NULL)))
        db->syncs = syncs;
    db_run(db, "BEGIN IMMEDIATE", NULL);
}

bool db_end(Db *db, Fault *fault)
{
    if (db->access != DB_READ)
        db_run(db, "COMMIT", NULL);
    if (!sqlite3_get_autocommit(db->connection)) /* some failures roll back by themselves */
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    bool ok = !db->failed;
    if (!ok)
        *fault = db->fault;
    g_mutex_unlock(&db->lock);
    return ok;
}

void db_tidy(Db *db)
{
    g_mutex_lock(&db->lock);
    int64_t changes = sqlite3_total_changes64(db->connection);
    const char *path = sqlite3_db_filename(db->connection, "main");
    g_mutex_unlock(&db->lock);
    if (changes == db->changes_seen && changes != db->changes_tidied && connection_checkpoint(path))
        db->changes_tidied = changes;
    db->changes_seen = changes;
}
