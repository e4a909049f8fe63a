/* Deletes things, also on a full disk, and gives their space back. */
#pragma once

#include "server/store/space.h"

/* In microseconds; 0 is for ever. */
typedef struct {
    int64_t jobs;     /* from their end */
    int64_t datasets; /* from their upload, or from the latest stored job on them */
    int64_t models;   /* from their making */
} Retention;

/* Deletes some of what is past its time and that no task needs, but no model that an alias points
 * to or would roll back to. Sets `more` if it should be called again soon. */
MUST_CHECK bool store_collect(Store *store, const Retention *retention, bool *more, Fault *fault);

/* Call it regularly. It finishes deletions that were cut short, gives the database's free pages
 * back to the disk, refills the reserve and empties an idle log. What fails is tried again. */
void store_tidy(Store *store);

/* For the store's own files. */

/* The body of a transaction, which may be run several times. */
typedef void Transaction(Db *db, json_t *values);

/* Runs and commits it. On a full disk it frees a part of the reserve and tries again. */
MUST_CHECK bool commit_from_reserve(Store *store, DbAccess access, Transaction *body,
                                    json_t *values, Fault *fault);
/* Removes the files and chunks of deleted items. What it cannot remove waits for the next call. */
void purge_discarded(Store *store);
