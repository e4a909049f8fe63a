/* Keeps the data directory from growing for ever, and usable when its disk is full. */
#pragma once

#include "server/store/store.h"

/* In microseconds; 0 is for ever. */
typedef struct {
    int64_t jobs;     /* from their end */
    int64_t datasets; /* from their upload, or from the latest stored job on them */
    int64_t models;   /* from their making */
} Retention;

/* Deletes some of what is past its time and that no task needs, and gives free space back to the
 * disk. Sets `more` if it should be called again soon. */
MUST_CHECK bool store_collect(Store *store, const Retention *retention, bool *more, Fault *fault);

/* Even a deletion must write, so a file holds some space back for one. Keeping it does nothing
 * while the disk is nearly full; spending it returns whether there was any. */
void store_keep_reserve(Store *store);
bool store_spend_reserve(Store *store);
/* Refuses new work while the reserve cannot be kept, so that its space is left for deletions. */
MUST_CHECK bool store_check_space(Store *store, Fault *fault);

/* 0 if that cannot be told. */
uint64_t store_free_bytes(const Store *store);
/* What is free beyond a floor that is kept for jobs and their results: a tenth of the disk, or
 * 1 GiB if that is less. */
uint64_t store_upload_room(const Store *store);
