/* The one SQLite connection, shared by all threads.
 *
 * Everything happens between db_begin() and db_end(), which hold its lock. The first failure
 * sticks: later calls do nothing and return nothing, and db_end() rolls back and reports it.
 *
 * SQL must be a literal or interned string: it is prepared once and found again by its address. Its
 * :names are bound to the members of `values`, a borrowed JSON object or NULL. A missing member is
 * NULL, an array or object is bound as text, and :now is when the transaction began. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "core/fault.h"

typedef struct Db Db;

typedef enum {
    DB_READ,
    DB_WRITE,         /* survives a crash of the process; a power cut may undo it whole */
    DB_WRITE_DURABLY, /* on disk when db_end() returns, with every write before it */
} DbAccess;

/* Creates the database or migrates it. One from a newer release is refused untouched. */
Db *db_open(const char *path, Fault *fault);
void db_close(Db *db);

void db_begin(Db *db, DbAccess access);
MUST_CHECK bool db_end(Db *db, Fault *fault);
bool db_ok(const Db *db);
/* Fails the transaction, and returns the fault for the caller to fill in. */
Fault *db_refuse(Db *db);

/* Returns how many rows it changed. */
int db_run(Db *db, const char *sql, const json_t *values);
/* The same, with :bytes bound too. */
int db_run_blob(Db *db, const char *sql, const json_t *values, const void *bytes, size_t size);

/* The first column of the first row, which is JSON text or a number; NULL without a row. */
json_t *db_get(Db *db, const char *sql, const json_t *values);
/* The same, unparsed. */
GBytes *db_get_text(Db *db, const char *sql, const json_t *values);
/* An array of the first column of every row. */
json_t *db_all(Db *db, const char *sql, const json_t *values);
/* Copies the first row's blob, and returns its size: 0 if there is none or it does not fit. */
size_t db_get_blob(Db *db, const char *sql, const json_t *values, void *out, size_t capacity);

typedef struct {
    int64_t size;
    int64_t after; /* the last seq of the page before, or 0 */
} Page;

/* {items, next_page_token}. Takes the items; `next_after` is 0 on the last page. */
json_t *page_json(json_t *items, int64_t next_after);
/* The same, from a query of (document, seq) that uses :after, which is NULL on the first page.
 * `values` gains that member. */
json_t *db_page(Db *db, const char *sql, json_t *values, Page page);

/* Call it regularly from one thread, outside a transaction. If nothing was written since the last
 * call, it moves the log into the database, so that no job has to wait for that. */
void db_tidy(Db *db);
