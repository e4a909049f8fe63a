/* The SQLite database, shared by all threads. Writers take turns on one connection. Readers have
 * connections of their own, and never wait for a write or a sync.
 *
 * Everything happens in a transaction, between db_begin() and db_end(). The first failure sticks:
 * later calls do nothing and return nothing, and db_end() rolls back and reports it.
 *
 * SQL must be a literal or interned string: it is prepared once and found again by its address. Its
 * :names are bound to the members of `values`, a borrowed JSON object or NULL. A missing member is
 * NULL, an array or object is bound as text, and :now is when the transaction began. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "core/base/fault.h"

typedef struct Database Database;
/* A connection, for the length of one transaction. */
typedef struct Db Db;

typedef enum {
    DB_READ,
    DB_WRITE,         /* survives a crash of the process; a power cut may undo it whole */
    DB_WRITE_DURABLY, /* on disk when db_end() returns, with every write before it */
} DbAccess;

/* A writable one is created or migrated. Any other is left as it is, and allows only DB_READ. */
Database *db_open(const char *path, bool writable, Fault *fault);
void db_close(Database *database);

/* A thread has one transaction at a time. */
Db *db_begin(Database *database, DbAccess access);
MUST_CHECK bool db_end(Db *db, Fault *fault);
/* The same, and returns `result` unless the transaction failed. Takes the result. */
json_t *db_end_with(Db *db, json_t *result, Fault *fault);
/* Fails the transaction, and returns the fault for the caller to fill in. */
Fault *db_refuse(Db *db);

/* Returns how many rows it changed. */
int db_run(Db *db, const char *sql, const json_t *values);
/* The same, with :bytes bound too. */
int db_run_blob(Db *db, const char *sql, const json_t *values, const void *bytes, size_t size);

/* The first column of the first row, which is JSON text or a number; NULL without a row. */
json_t *db_get(Db *db, const char *sql, const json_t *values);
/* The same for a whole number; 0 without a row. */
int64_t db_get_number(Db *db, const char *sql, const json_t *values);
/* The same for a text or a blob, unparsed. */
GBytes *db_get_bytes(Db *db, const char *sql, const json_t *values);
/* An array of the first column of every row. */
json_t *db_all(Db *db, const char *sql, const json_t *values);

typedef struct {
    int64_t size;
    int64_t after; /* the last seq of the page before, or 0 */
} Page;

/* {items, next_page_token}. Takes the items; `next_after` is 0 on the last page. */
json_t *page_json(json_t *items, int64_t next_after);
/* The same, from a query of (document, seq) that uses :after, which is NULL on the first page.
 * `values` gains that member. */
json_t *db_page(Db *db, const char *sql, json_t *values, Page page);

/* Those below are called outside a transaction. */

/* db_get() in a transaction of its own. Takes the values, and gives JSON null without a row. */
json_t *db_read(Database *database, const char *sql, json_t *values, Fault *fault);

/* Moves the log into the database. The writer does that, between its transactions: before 3.51.3,
 * SQLite can lose a commit that races another connection's checkpoint. */
void db_checkpoint(Database *database);
/* Call it regularly. It does the same if nothing was written since the last call, so that few jobs
 * have to wait for that. */
void db_tidy(Database *database);

/* Whether the last commit failed in such a way that a crash could still bring it into effect. */
bool db_in_doubt(Database *database);
