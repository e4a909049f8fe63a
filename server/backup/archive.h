/* A backup is a folder: a snapshot of svmpool.db, the dataset files that it names, the server's
 * secrets, and SHA256SUMS, which is written last. */
#pragma once

#include "core/fault.h"

/* The server may be running. `backup` must be new or empty. */
MUST_CHECK bool backup_create(const char *data_dir, const char *backup, Fault *fault);

/* Checks every file's hash, the database, and every dataset and model in it. */
MUST_CHECK bool backup_verify(const char *backup, Fault *fault);

/* `data_dir` must be new or empty. It gets its database only once all else has been checked. */
MUST_CHECK bool backup_restore(const char *backup, const char *data_dir, Fault *fault);
