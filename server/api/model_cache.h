/* Keeps recently used models open. Any thread may call it. */
#pragma once

#include "core/model/model.h"
#include "server/store/store.h"
#include "server/work/work.h"

typedef struct ModelCache ModelCache;

/* A reference, which keeps the model open even after the cache has dropped it. */
typedef struct {
    Model *model;

    ModelCache *cache; /* the rest is the cache's own */
    char *id;
    Claim memory;
    unsigned users;
    bool listed; /* it can be found by its id */
    bool kept;   /* it counts against the capacity, and stays when its last user has left */
    GList idle;
} OpenModel;

void open_model_unref(OpenModel *open);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenModel, open_model_unref)

/* Open models hold their memory in the budget, and idle ones give way when that is short. A model
 * that is over the capacity stays open only while it is in use. */
ModelCache *model_cache_new(Store *store, Budget *budget, uint64_t capacity_bytes);
void model_cache_free(ModelCache *cache);

/* Opening it, if that is needed, is the caller's work. */
OpenModel *model_cache_get(ModelCache *cache, RequestWork *work, const char *id, Fault *fault);
/* Call it after deleting the model from the store. */
void model_cache_forget(ModelCache *cache, const char *id);
