/* Opens SQLite with the settings, schema and views that the store relies on. */
#pragma once

#include <sqlite3.h>

#include "core/fault.h"

sqlite3 *connection_open(const char *path, Fault *fault);

/* Moves the log into the database on a connection of its own, so that the others go on working. */
bool connection_checkpoint(const char *path);

/* The connection's last error. Returns false. */
bool connection_fault(sqlite3 *connection, Fault *fault);
