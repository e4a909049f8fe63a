/* Keeps recently used models open. Any thread may call it. */
#pragma once

#include "core/model/model.h"
#include "server/store/store.h"

typedef struct ModelCache ModelCache;

/* A reference, which keeps the model open even after the cache has dropped it. */
typedef struct {
    Model *model;
    char *id;
    size_t bytes;
    GList recency;
} OpenModel;

void open_model_unref(OpenModel *open);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenModel, open_model_unref)

/* The latest model stays even if it alone is over the capacity. */
ModelCache *model_cache_new(Store *store, uint64_t capacity_bytes);
void model_cache_free(ModelCache *cache);

OpenModel *model_cache_get(ModelCache *cache, const char *id, Fault *fault);
/* Call it after deleting the model from the store. */
void model_cache_forget(ModelCache *cache, const char *id);
