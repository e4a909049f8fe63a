/* Models, and the chunks that hold them and jobs' outputs. */
#pragma once

#include "server/store/store.h"

/* For a model that no job made. `name` may be NULL. */
json_t *store_add_model(Store *store, const Account *account, GBytes *bytes, json_t *description,
                        const char *name, Fault *fault);
/* Refused while a task needs it. */
MUST_CHECK bool store_delete_model(Store *store, const char *id, Fault *fault);

GBytes *store_model_bytes(Store *store, const char *id, Fault *fault);
GBytes *store_job_output(Store *store, const char *job, Fault *fault);

/* Returns the size of the chunk that starts there, or 0. */
size_t store_read_chunk(Store *store, const char *content, uint64_t start, void *out,
                        size_t capacity, Fault *fault);

/* Part of a transaction. Adding a chunk again changes nothing. */
void add_chunk(Db *db, const char *content, int64_t start, const void *bytes, size_t size);
