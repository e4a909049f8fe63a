#pragma once

#include "server/store/store.h"

/* For a model that no job made. `name` may be NULL. */
json_t *store_add_model(Store *store, GBytes *bytes, json_t *description, const char *name,
                        Fault *fault);

json_t *store_model(Store *store, const char *id, Fault *fault);
json_t *store_models(Store *store, Page page, Fault *fault);
GBytes *store_model_bytes(Store *store, const char *id, Fault *fault);
MUST_CHECK bool store_delete_model(Store *store, const char *id, Fault *fault);

/* Part of a transaction, for tasks.c. Adding a chunk again changes nothing. */
void add_chunk(Db *db, const char *content, int64_t start, const void *bytes, size_t size);
