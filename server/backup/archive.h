/* A backup is a folder: a snapshot of svmpool.db, the files that it names, the server's
 * secrets, and SHA256SUMS, which is written last.
 *
 * A dataset, model or output that was damaged before the backup stops nothing: `damage` gains "ID:
 * cause", for g_free(). */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

/* The server may be running. `backup` must be new or empty. */
MUST_CHECK bool backup_create(const char *data_dir, const char *backup, GPtrArray *damage,
                              Fault *fault);

/* Checks every file's hash, the database, and every dataset, model and output in it. */
MUST_CHECK bool backup_verify(const char *backup, GPtrArray *damage, Fault *fault);

/* `data_dir` must be new or empty. It gets its database only once all else has been checked. */
MUST_CHECK bool backup_restore(const char *backup, const char *data_dir, GPtrArray *damage,
                               Fault *fault);
