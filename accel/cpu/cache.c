/* Keeps kernel rows where computing them again would cost more than reading them back. The sums
 * have the same bits with the cache or without, so its size never changes a model. */
#include <omp.h>
#include <string.h>

#include "accel/cpu/cpu.h"

enum {
    MOST_BATCH = 32 * CHUNK,
    BATCH_BYTES = 32 << 20,
    CACHE_BYTES = 160 << 20,
};

/* Cycles for a kernel value, below which memory is no quicker. */
static const double LEAST_COST = 4;

typedef struct {
    uint32_t vector;
    uint64_t batch; /* that last used it */
} CacheSlot;

static size_t row_bytes(const AccelProblem *problem)
{
    return (active_lines(problem) | 1) * LINE_BYTES; /* odd, to spread over the cache's sets */
}

static size_t batch_size(const AccelProblem *problem)
{
    return clamp(BATCH_BYTES / row_bytes(problem) / CHUNK * CHUNK, CHUNK, MOST_BATCH);
}

/* How many rows to keep. Few are hit unless a fair share of them fit, and the dearer a row is, the
 * smaller the share that pays. A single pass, such as a prediction, hits none. */
static size_t rows_worth_keeping(const AccelProblem *problem, size_t count)
{
    const AccelData *data = problem->data;
    if (data->value_cost < LEAST_COST || count > MOST_BATCH || problem->cache.batches == 0)
        return 0;
    size_t bytes = smaller(CACHE_BYTES, data->device->budget.limit / 4) / omp_get_num_threads();
    size_t rows = smaller(bytes / row_bytes(problem), problem->active);
    return (double)rows * data->value_cost >= (double)problem->active ? rows : 0;
}

static bool reserve_slots(AccelProblem *problem, size_t capacity, AccelError *error)
{
    RowCache *cache = &problem->cache;
    Budget *budget = &problem->data->device->budget;
    if (capacity <= cache->capacity)
        return true;
    cache->capacity = cache->filled = cache->hand = 0;
    if (!buffer_reserve(&cache->values, budget, capacity, row_bytes(problem), error) ||
        !buffer_reserve(&cache->slots, budget, capacity, sizeof(CacheSlot), error) ||
        (!cache->slot_of.bytes &&
         !buffer_zeros(&cache->slot_of, budget, problem->data->x.rows, sizeof(uint32_t), error)))
        return false;
    cache->capacity = capacity;
    return true;
}

static CacheSlot *find_slot(const RowCache *cache, uint32_t vector)
{
    uint32_t slot = ((const uint32_t *)cache->slot_of.bytes)[vector];
    CacheSlot *slots = cache->slots.bytes;
    return slot < cache->filled && slots[slot].vector == vector ? &slots[slot] : NULL;
}

/* An empty slot, or else the next that this batch does not need. */
static CacheSlot *take_slot(RowCache *cache, uint32_t vector)
{
    CacheSlot *slots = cache->slots.bytes;
    if (cache->filled < cache->capacity)
        cache->hand = cache->filled++;
    else
        while (slots[cache->hand].batch == cache->batches)
            cache->hand = (cache->hand + 1) % cache->capacity;
    ((uint32_t *)cache->slot_of.bytes)[vector] = cache->hand;
    slots[cache->hand] = (CacheSlot){vector, cache->batches};
    return &slots[cache->hand];
}

/* Points each of `rows` at its vector's kernel values. */
static bool fetch_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, char **rows,
                       AccelError *error)
{
    RowCache *cache = &problem->cache;
    cache->batches++;
    for (size_t v = 0; v < count; v++) {
        CacheSlot *slot = find_slot(cache, vectors[v]);
        if (slot)
            slot->batch = cache->batches;
    }

    uint32_t missing[MOST_BATCH];
    char *missing_rows[MOST_BATCH];
    size_t misses = 0, size = row_bytes(problem),
           used = problem->active * problem->data->kernels->word_bytes;
    for (size_t v = 0; v < count; v++) {
        CacheSlot *found = find_slot(cache, vectors[v]);
        CacheSlot *slot = found ? found : take_slot(cache, vectors[v]);
        rows[v] = (char *)cache->values.bytes + (slot - (CacheSlot *)cache->slots.bytes) * size;
        if (!found) {
            missing[misses] = vectors[v];
            missing_rows[misses++] = rows[v];
            memset(rows[v] + used, 0, size - used);
        }
    }
    if (misses == 0 || problem->data->rows(problem, missing, misses, missing_rows, error))
        return true;
    cache->capacity = 0;
    return false;
}

static void add_rows(AccelProblem *problem, char *const *rows, const double *coef, size_t count)
{
    const AccelData *data = problem->data;
    size_t lines = active_lines(problem);
    size_t span = clamp(divide_up(lines, 4 * data->device->threads), 1, SPAN_LINES);
#pragma omp parallel for num_threads(threads_for(data, (double)count *(double)problem->active))    \
    schedule(dynamic)
    for (size_t line = 0; line < lines; line += span)
        for (size_t v = 0; v < count; v += CHUNK)
            data->kernels->add_stored(rows + v, line * LINE_BYTES, coef + v,
                                      smaller(CHUNK, count - v), smaller(span, lines - line),
                                      (double *)problem->active_f.bytes + line * line_words(data));
}

bool cached_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  AccelError *error)
{
    if (count == 0)
        return true;
    size_t batch = smaller(batch_size(problem), count), kept = rows_worth_keeping(problem, count);
    bool keeping = kept >= batch && reserve_slots(problem, kept, error);
    if (!keeping && problem->data->rows == tiles_rows) {
        problem->cache.batches++;
        return tiles_apply(problem, vectors, coef, count, error);
    }
    if (!reserve_slots(problem, batch, error))
        return false;
    for (size_t first = 0; first < count; first += batch) {
        size_t some = smaller(batch, count - first);
        char *rows[MOST_BATCH];
        if (!fetch_rows(problem, vectors + first, some, rows, error))
            return false;
        add_rows(problem, rows, coef + first, some);
    }
    return true;
}
