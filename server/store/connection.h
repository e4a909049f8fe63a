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
