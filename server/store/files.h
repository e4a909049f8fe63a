/* The files in the data directory. Each dataset's or content's file lasts while a row names it. */
#pragma once

#include "server/store/store.h"

#define DATABASE_FILE "svmpool.db"
/* A restore creates this first, and makes it the database last. */
#define RESTORING_FILE "svmpool.db.restoring"
#define DATASET_FOLDER "datasets"
#define CONTENT_FOLDER "contents"
#define CONTENT_PREFIX "content"

/* Keeps a file from before it gets its name until its row has been committed. Unpinning removes it
 * if that has failed. */
void store_pin_file(Store *store, const char *name);
void store_unpin_file(Store *store, const char *folder, const char *name);

/* Removes the file unless it is named or pinned. If a backup is being made, it is left to a later
 * sweep: a backup holds a shared flock() on the folder of datasets. */
MUST_CHECK bool store_remove_unused(Store *store, const char *folder, const char *name,
                                    Fault *fault);
/* The same for every file. */
MUST_CHECK bool store_sweep_files(Store *store, Fault *fault);
