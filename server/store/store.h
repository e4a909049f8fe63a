/* The data directory: svmpool.db, and a file for each dataset. Any thread may call anything here
 * and in datasets.h, jobs.h, tasks.h and models.h. A function that returns JSON returns the
 * document that the API shows, or a page of them. */
#pragma once

#include "server/store/db.h"

typedef struct {
    char *directory; /* absolute */
    char *dataset_dir;
    int lock; /* the directory, opened and locked */
    Db *db;
    /* Shared from publishing a dataset's file to committing its row; exclusive to remove a file. */
    GRWLock files;
} Store;

/* Creates what is missing, and removes what a crash left. Only one process can have it open. */
Store *store_open(const char *directory, Fault *fault);
void store_close(Store *store);

/* Whether the database answers. */
MUST_CHECK bool store_check(Store *store, Fault *fault);

/* "PREFIX_" and 96 random bits, for g_free(). */
char *new_id(const char *prefix);

/* For the store's own files. */

/* Fails the transaction with "NOUN_not_found". */
void refuse_missing(Db *db, const char *noun, const char *id);
/* db_get() with :id, and refuse_missing() without a row. */
json_t *require_row(Db *db, const char *sql, const char *noun, const char *id);
/* Ends the transaction, and returns `result` unless it failed. Takes the result. */
json_t *end_with(Db *db, json_t *result, Fault *fault);
