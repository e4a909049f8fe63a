/* Earlier versions stored their schema in words that SQLite has only since 3.38. Saying the same in
 * older words changes no row and no index, so the database keeps its version. */
#pragma once

#include <sqlite3.h>

#include "core/base/fault.h"

/* Rewrites the schema in place, if it has such words. */
MUST_CHECK bool old_schema_reword(sqlite3 *writer, Fault *fault);

/* If this SQLite cannot read the schema, replaces the connection with one to a temporary copy that
 * it can read. */
MUST_CHECK bool old_schema_make_readable(sqlite3 **reader, Fault *fault);
