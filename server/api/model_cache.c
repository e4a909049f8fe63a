#include "server/api/model_cache.h"

#include "server/store/models.h"

struct ModelCache {
    Store *store;
    uint64_t capacity;

    /* Held while a model is read, so that many requests for it read it once, and one that was
     * deleted meanwhile does not stay. Hits never wait for it. */
    GMutex loading;

    GMutex lock;       /* over what follows */
    GHashTable *by_id; /* holds a reference to each */
    GQueue recency;    /* latest first */
    uint64_t bytes;
};

static void open_model_clear(void *pointer)
{
    OpenModel *open = pointer;
    model_free(open->model);
    g_free(open->id);
}

void open_model_unref(OpenModel *open)
{
    g_atomic_rc_box_release_full(open, open_model_clear);
}

ModelCache *model_cache_new(Store *store, uint64_t capacity_bytes)
{
    ModelCache *cache = g_new0(ModelCache, 1);
    cache->store = store;
    cache->capacity = capacity_bytes;
    cache->by_id =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)open_model_unref);
    g_mutex_init(&cache->loading);
    g_mutex_init(&cache->lock);
    return cache;
}

void model_cache_free(ModelCache *cache)
{
    g_hash_table_destroy(cache->by_id);
    g_mutex_clear(&cache->loading);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static OpenModel *find(ModelCache *cache, const char *id)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    OpenModel *open = g_hash_table_lookup(cache->by_id, id);
    if (!open)
        return NULL;
    g_queue_unlink(&cache->recency, &open->recency);
    g_queue_push_head_link(&cache->recency, &open->recency);
    return g_atomic_rc_box_acquire(open);
}

static void drop(ModelCache *cache, OpenModel *open)
{
    cache->bytes -= open->bytes;
    g_queue_unlink(&cache->recency, &open->recency);
    g_hash_table_remove(cache->by_id, open->id);
}

static OpenModel *keep(ModelCache *cache, const char *id, Model *model, size_t bytes)
{
    OpenModel *open = g_atomic_rc_box_new(OpenModel);
    *open = (OpenModel){.model = model, .id = g_strdup(id), .bytes = bytes, .recency.data = open};

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    while (cache->recency.tail && cache->bytes + bytes > cache->capacity)
        drop(cache, cache->recency.tail->data);
    cache->bytes += bytes;
    g_queue_push_head_link(&cache->recency, &open->recency);
    g_hash_table_insert(cache->by_id, open->id, open);
    return g_atomic_rc_box_acquire(open);
}

OpenModel *model_cache_get(ModelCache *cache, const char *id, Fault *fault)
{
    OpenModel *open = find(cache, id);
    if (open)
        return open;
    g_autoptr(GMutexLocker) loading = g_mutex_locker_new(&cache->loading);
    open = find(cache, id);
    if (open)
        return open;

    g_autoptr(GBytes) bytes = store_model_bytes(cache->store, id, fault);
    Model *model = bytes ? model_open(bytes, fault) : NULL;
    return model ? keep(cache, id, model, g_bytes_get_size(bytes)) : NULL;
}

void model_cache_forget(ModelCache *cache, const char *id)
{
    g_autoptr(GMutexLocker) loading = g_mutex_locker_new(&cache->loading);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    OpenModel *open = g_hash_table_lookup(cache->by_id, id);
    if (open)
        drop(cache, open);
}
