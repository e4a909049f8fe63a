/* Opens SQLite with the settings, schema and views that the store relies on. A database from a
 * newer release is refused untouched. */
#pragma once

#include <sqlite3.h>

#include "core/base/fault.h"

/* A writer creates the database or migrates it. A reader changes nothing, so it also suits a
 * backup, which may be of an older version. */
sqlite3 *connection_open(const char *path, bool writes, Fault *fault);

/* The connection's last error. Returns false. */
bool connection_fault(sqlite3 *connection, Fault *fault);

MUST_CHECK bool connection_execute(sqlite3 *connection, const char *sql, Fault *fault);
/* For a query that gives one row. */
MUST_CHECK bool connection_number(sqlite3 *connection, const char *sql, int64_t *number,
                                  Fault *fault);
