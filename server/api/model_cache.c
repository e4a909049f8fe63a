#include "server/api/model_cache.h"

#include "server/store/contents.h"

struct ModelCache {
    Store *store;
    uint64_t capacity;

    GMutex lock;       /* over what follows, and over the cache's own part of each OpenModel */
    GHashTable *by_id; /* one whose `model` is NULL is being opened */
    GCond opened;      /* signalled when an opening ends, well or badly */
    GQueue idle;       /* those without users, the latest first */
    uint64_t idle_bytes;
    uint64_t kept_bytes; /* of those, and of the ones in use that will join them */
};

/* It can take a while, so the lock is not held. */
static void close_model(OpenModel *open)
{
    model_free(open->model);
    claim_clear(&open->memory);
    g_free(open->id);
    g_free(open);
}

static void unlist(OpenModel *open)
{
    ModelCache *cache = open->cache;
    if (open->listed)
        g_hash_table_remove(cache->by_id, open->id);
    if (open->kept)
        cache->kept_bytes -= open->memory.bytes;
    open->listed = open->kept = false;
}

static void end_idling(OpenModel *open)
{
    g_queue_unlink(&open->cache->idle, &open->idle);
    open->cache->idle_bytes -= open->memory.bytes;
}

/* Closes the model that has been idle longest, if one of the cache's totals is over the limit. */
static bool close_one_if_over(ModelCache *cache, const uint64_t *total, uint64_t limit)
{
    g_mutex_lock(&cache->lock);
    OpenModel *oldest = *total > limit ? g_queue_peek_tail(&cache->idle) : NULL;
    if (oldest) {
        end_idling(oldest);
        unlist(oldest);
    }
    g_mutex_unlock(&cache->lock);
    if (oldest)
        close_model(oldest);
    return oldest;
}

static bool reclaim(void *self, uint64_t spared)
{
    ModelCache *cache = self;
    return close_one_if_over(cache, &cache->idle_bytes, spared);
}

static void trim(ModelCache *cache, uint64_t bytes)
{
    while (close_one_if_over(cache, &cache->kept_bytes, bytes))
        continue;
}

void open_model_unref(OpenModel *open)
{
    ModelCache *cache = open->cache;
    g_mutex_lock(&cache->lock);
    bool last = --open->users == 0, closes = last && !open->kept;
    if (closes) {
        unlist(open);
    } else if (last) {
        g_queue_push_head_link(&cache->idle, &open->idle);
        cache->idle_bytes += open->memory.bytes;
    }
    g_mutex_unlock(&cache->lock);
    if (closes)
        close_model(open);
    else
        trim(cache, cache->capacity);
}

ModelCache *model_cache_new(Store *store, Budget *budget, uint64_t capacity_bytes)
{
    ModelCache *cache = g_new0(ModelCache, 1);
    cache->store = store;
    cache->capacity = capacity_bytes;
    cache->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_mutex_init(&cache->lock);
    g_cond_init(&cache->opened);
    budget_set_reclaimer(budget, reclaim, cache);
    return cache;
}

void model_cache_free(ModelCache *cache)
{
    trim(cache, 0);
    g_hash_table_destroy(cache->by_id);
    g_cond_clear(&cache->opened);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static OpenModel *add_user(OpenModel *open)
{
    if (open->users++ == 0)
        end_idling(open);
    return open;
}

/* If its `model` is NULL, the caller is to open it. A request that is doing so is waited for. */
static OpenModel *find_or_list(ModelCache *cache, RequestWork *work, const char *id, Fault *fault)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    OpenModel *open;
    while ((open = g_hash_table_lookup(cache->by_id, id))) {
        if (open->model)
            return add_user(open);
        if (!work_is_wanted(work, fault))
            return NULL;
        work_end_turn(work);
        g_cond_wait_until(&cache->opened, &cache->lock, work_poll_deadline());
    }
    open = g_new(OpenModel, 1);
    *open = (OpenModel){.cache = cache,
                        .id = g_strdup(id),
                        .memory = work_claim(work),
                        .users = 1,
                        .listed = true,
                        .idle.data = open};
    g_hash_table_insert(cache->by_id, open->id, open);
    return open;
}

typedef struct {
    OpenModel *open;
    RequestWork *work;
} Opening;

/* Closes the models that this one will displace before it reserves memory. */
static bool make_room(void *context, uint64_t memory, Fault *fault)
{
    const Opening *opening = context;
    ModelCache *cache = opening->open->cache;
    if (memory <= cache->capacity)
        trim(cache, cache->capacity - memory);
    return work_reserve(opening->work, &opening->open->memory, memory, fault);
}

static Model *read_model(Opening *opening, Fault *fault)
{
    OpenModel *open = opening->open;
    g_autoptr(Content) content = store_open_model(open->cache->store, open->id, fault);
    if (!content || !work_reserve(opening->work, &open->memory, content_size(content), fault) ||
        !work_take_turn(opening->work, fault))
        return NULL;
    g_autoptr(GBytes) bytes = content_whole(content, fault);
    return bytes ? model_open_within(bytes, &(Allowance){make_room, opening}, fault) : NULL;
}

static void end_opening(OpenModel *open, Model *model)
{
    ModelCache *cache = open->cache;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    open->model = model;
    open->kept = model && open->listed && open->memory.bytes <= cache->capacity;
    if (open->kept)
        cache->kept_bytes += open->memory.bytes;
    if (!model)
        unlist(open);
    g_cond_broadcast(&cache->opened);
}

OpenModel *model_cache_get(ModelCache *cache, RequestWork *work, const char *id, Fault *fault)
{
    g_autoptr(OpenModel) open = find_or_list(cache, work, id, fault);
    if (open && !open->model)
        end_opening(open, read_model(&(Opening){open, work}, fault));
    return open && open->model ? g_steal_pointer(&open) : NULL;
}

void model_cache_forget(ModelCache *cache, const char *id)
{
    g_mutex_lock(&cache->lock);
    g_autoptr(OpenModel) open = g_hash_table_lookup(cache->by_id, id);
    if (open)
        unlist(add_user(open));
    g_mutex_unlock(&cache->lock);
}
