/* Deletes things, also on a full disk, and gives their space back. */
#pragma once

#include "server/store/space.h"

/* In microseconds; 0 is for ever. */
typedef struct {
    int64_t jobs;     /* from their end */
    int64_t datasets; /* from their upload, or from the latest stored job on them */
    int64_t models;   /* from their making */
} Retention;

/* Deletes some of what is past its time and that no task needs. Sets `more` if it should be called
 * again soon. */
MUST_CHECK bool store_collect(Store *store, const Retention *retention, bool *more, Fault *fault);

/* Call it regularly. It finishes deletions that were cut short, gives the database's free pages
 * back to the disk, refills the reserve and empties an idle log. What fails is tried again. */
void store_tidy(Store *store);

/* For the store's own files. */

/* The body of a transaction, which may be run several times. */
typedef void Work(Db *db, json_t *values);

/* Runs it with :id and commits it durably, from the reserve if need be. */
MUST_CHECK bool store_commit_deletion(Store *store, Work *deletion, const char *id, Fault *fault);
/* The same, and then removes the files and chunks that it has discarded. */
MUST_CHECK bool store_delete(Store *store, Work *deletion, const char *id, Fault *fault);
