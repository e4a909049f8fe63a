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

/* A kernel value that takes fewer cycles than this is as quick to compute as to read back. */
static const double LEAST_COST = 4;

typedef struct {
    uint32_t vector;
    uint64_t batch; /* that last used it */
} CacheSlot;

static size_t bytes_for(const AccelData *data, size_t rows)
{
    return (divide_up(rows, line_words(data)) | 1) *
           LINE_BYTES; /* odd, to spread over cache sets */
}

static size_t row_bytes(const AccelProblem *problem)
{
    return bytes_for(problem->data, problem->active);
}

static size_t batch_size(const AccelProblem *problem)
{
    return clamp(BATCH_BYTES / row_bytes(problem) / CHUNK * CHUNK, CHUNK, MOST_BATCH);
}

/* Few rows are hit unless a fair share of them fit, and the dearer a row is, the smaller the share
 * that pays. A single pass, such as a prediction, hits none. */
static size_t bytes_worth_keeping(const AccelProblem *problem, size_t count)
{
    const AccelData *data = problem->data;
    if (data->value_cost < LEAST_COST || count > MOST_BATCH || !problem->cache.in_use)
        return 0;
    size_t bytes = smaller(CACHE_BYTES, data->device->budget.limit / 4) / omp_get_num_threads();
    bytes = smaller(bytes, problem->active * row_bytes(problem));
    double all_rows = (double)problem->active * (double)row_bytes(problem);
    return (double)bytes * data->value_cost >= all_rows ? bytes : 0;
}

static bool reserve_slots(AccelProblem *problem, size_t bytes, AccelError *error)
{
    RowCache *cache = &problem->cache;
    Budget *budget = &problem->data->device->budget;
    size_t capacity = bytes / row_bytes(problem), slots = problem->count + MOST_BATCH;
    if (capacity <= cache->capacity)
        return true;
    if (bytes > cache->values.size)
        cache->capacity = cache->filled = cache->hand = 0;
    if (!buffer_reserve(&cache->values, budget, bytes, 1, error) ||
        !buffer_reserve(&cache->slots, budget, slots, sizeof(CacheSlot), error) ||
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

static void mark_needed(RowCache *cache, uint32_t vector)
{
    CacheSlot *slot = find_slot(cache, vector);
    if (slot)
        slot->batch = cache->batches;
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
    for (size_t v = 0; v < count; v++)
        mark_needed(cache, vectors[v]);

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
    cache->filled = 0;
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
    size_t batch = smaller(batch_size(problem), count), batch_bytes = batch * row_bytes(problem);
    size_t kept_bytes = bytes_worth_keeping(problem, count);
    bool keeping = kept_bytes >= batch_bytes && reserve_slots(problem, kept_bytes, error);
    problem->cache.in_use = true;
    if (!keeping && problem->data->rows == tiles_rows)
        return tiles_apply(problem, vectors, coef, count, error);
    if (!reserve_slots(problem, batch_bytes, error))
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

/* Fills `from` with the new active rows' old places, if they are among the old and in order. */
static bool find_places(const AccelProblem *problem, const uint32_t *positions, size_t count,
                        uint32_t *from)
{
    const uint32_t *old = problem->positions.bytes;
    size_t found = 0;
    for (size_t a = 0; a < problem->active && found < count; a++)
        if (old[a] == positions[found])
            from[found++] = a;
    return found == count;
}

/* Closes up each row of the present batch, and then closes up those rows. */
static void compact(AccelProblem *problem, const uint32_t *from, size_t count)
{
    RowCache *cache = &problem->cache;
    CacheSlot *slots = cache->slots.bytes;
    char *values = cache->values.bytes;
    size_t size = problem->data->kernels->word_bytes, kept = 0;
    size_t old_bytes = row_bytes(problem), new_bytes = bytes_for(problem->data, count);
#pragma omp parallel for num_threads(threads_for(problem->data, (double)(cache->filled * count)))
    for (size_t s = 0; s < cache->filled; s++) {
        if (slots[s].batch != cache->batches)
            continue;
        char *row = values + s * old_bytes;
        for (size_t a = 0; a < count; a++)
            store_word(row, a, size, load_word(row, from[a], size));
    }
    for (size_t s = 0; s < cache->filled; s++) {
        if (slots[s].batch != cache->batches)
            continue;
        memmove(values + kept * new_bytes, values + s * old_bytes, new_bytes);
        ((uint32_t *)cache->slot_of.bytes)[slots[s].vector] = kept;
        slots[kept++] = slots[s];
    }
    cache->filled = kept;
}

void cache_follow(AccelProblem *problem, const uint32_t *positions, size_t count)
{
    RowCache *cache = &problem->cache;
    Buffer from = {0};
    if (cache->filled > 0 &&
        buffer_reserve(&from, &problem->data->device->budget, count, sizeof(uint32_t),
                       &(AccelError){0}) &&
        find_places(problem, positions, count, from.bytes)) {
        /* Only active rows will be asked for again. */
        const uint32_t *rows = problem->rows.bytes;
        cache->batches++;
        for (size_t a = 0; a < count; a++)
            mark_needed(cache, rows[positions[a]]);
        compact(problem, from.bytes, count);
    } else {
        cache->capacity = cache->filled = cache->hand = 0;
        cache->in_use = false;
    }
    buffer_release(&from);
}
