#include "accel/cpu/row_cache.h"

#include <stdlib.h>

#include "accel/cpu/gather.h"
#include "accel/cpu/square.h"
#include "accel/host_memory.h"

typedef struct {
    uint32_t vector;
    uint64_t fetch; /* that last used it */
} CacheSlot;

static Budget *budget_of(const RowCache *cache)
{
    return &cache->span.data->device->budget;
}

RowCache *row_cache_new(AccelData *data, AccelError *error)
{
    RowCache *cache = host_new(1, sizeof *cache, error);
    if (!cache)
        return NULL;
    *cache = (RowCache){.span.data = data};
    if (buffer_zeros(&cache->place_of, budget_of(cache), data->x.rows, sizeof(uint32_t), error) &&
        buffer_zeros(&cache->slot_of, budget_of(cache), data->x.rows, sizeof(uint32_t), error))
        return cache;
    row_cache_free(cache);
    return NULL;
}

void row_cache_free(RowCache *cache)
{
    if (!cache)
        return;
    Buffer *buffers[] = {&cache->place_of, &cache->places, &cache->values, &cache->slots,
                         &cache->slot_of};
    for (size_t b = 0; b < sizeof buffers / sizeof *buffers; b++)
        buffer_release(buffers[b]);
    row_list_clear(&cache->span);
    free(cache);
}

/* An odd number of lines spreads the rows over cache sets. */
size_t stored_row_bytes(const AccelData *data, size_t rows)
{
    return (divide_up(rows, line_words(data)) | 1) * line_words(data) * data->kernels->value_bytes;
}

static size_t row_bytes(const RowCache *cache)
{
    return stored_row_bytes(cache->span.data, cache->span.count);
}

static char *slot_values(const RowCache *cache, const CacheSlot *slot)
{
    return (char *)cache->values.bytes +
           (slot - (CacheSlot *)cache->slots.bytes) * row_bytes(cache);
}

static void measure_capacity(RowCache *cache)
{
    cache->capacity =
        smaller(cache->values.size / row_bytes(cache), cache->slots.size / sizeof(CacheSlot));
}

static bool set_span(RowCache *cache, const uint32_t *rows, size_t count, AccelError *error)
{
    bool listed = row_list_fill(&cache->span, rows, NULL, count, error);
    for (size_t r = 0; r < cache->span.count; r++)
        ((uint32_t *)cache->place_of.bytes)[((uint32_t *)cache->span.rows.bytes)[r]] = r;
    if (!listed)
        cache->filled = 0;
    measure_capacity(cache);
    cache->hand = cache->needless_reads = 0;
    return listed;
}

bool row_cache_restart(RowCache *cache, const uint32_t *rows, size_t count, AccelError *error)
{
    cache->filled = 0;
    cache->overflowed = false;
    return set_span(cache, rows, count, error);
}

bool row_cache_reserve(RowCache *cache, size_t bytes, AccelError *error)
{
    size_t slots = smaller(cache->span.data->x.rows, cache->span.count) + MOST_FETCHED;
    if (bytes <= cache->values.size && slots * sizeof(CacheSlot) <= cache->slots.size)
        return true;
    cache->capacity = cache->filled = cache->hand = 0;
    if (!buffer_reserve(&cache->values, budget_of(cache), bytes, 1, error) ||
        !buffer_reserve(&cache->slots, budget_of(cache), slots, sizeof(CacheSlot), error))
        return false;
    measure_capacity(cache);
    return true;
}

bool row_cache_covers(const RowCache *cache, const RowList *list, uint32_t *places)
{
    const uint32_t *rows = list->rows.bytes, *span = cache->span.rows.bytes;
    for (size_t r = 0; r < list->count; r++) {
        places[r] = ((const uint32_t *)cache->place_of.bytes)[rows[r]];
        if (places[r] >= cache->span.count || span[places[r]] != rows[r])
            return false;
    }
    return true;
}

static CacheSlot *find_slot(const RowCache *cache, uint32_t vector)
{
    uint32_t slot = ((const uint32_t *)cache->slot_of.bytes)[vector];
    CacheSlot *slots = cache->slots.bytes;
    return slot < cache->filled && slots[slot].vector == vector ? &slots[slot] : NULL;
}

const char *row_cache_find(const RowCache *cache, uint32_t vector)
{
    const CacheSlot *slot = find_slot(cache, vector);
    return slot ? slot_values(cache, slot) : NULL;
}

static void mark_needed(RowCache *cache, const uint32_t *vectors, size_t count)
{
    cache->fetches++;
    for (size_t v = 0; v < count; v++) {
        CacheSlot *slot = find_slot(cache, vectors[v]);
        if (slot)
            slot->fetch = cache->fetches;
    }
}

/* An empty slot, or else the next that this fetch does not need. */
static CacheSlot *take_slot(RowCache *cache, uint32_t vector)
{
    CacheSlot *slots = cache->slots.bytes;
    uint32_t *slot_of = cache->slot_of.bytes;
    cache->overflowed |= cache->filled == cache->capacity;
    cache->lost_bytes += cache->overflowed && slot_of[vector] ? row_bytes(cache) : 0;
    if (cache->filled < cache->capacity)
        cache->hand = cache->filled++;
    else
        while (slots[cache->hand].fetch == cache->fetches)
            cache->hand = (cache->hand + 1) % cache->capacity;
    slot_of[vector] = cache->hand;
    slots[cache->hand] = (CacheSlot){vector, cache->fetches};
    return &slots[cache->hand];
}

/* Whole lines are read back, so what follows a row's values must be finite. */
static void clear_padding(const RowCache *cache, char *row)
{
    size_t used = cache->span.count * cache->span.data->kernels->value_bytes;
    memset(row + used, 0, row_bytes(cache) - used);
}

/* Vectors whose slots hold no values yet. */
typedef struct {
    size_t count;
    uint32_t vector[MOST_FETCHED];
    char *row[MOST_FETCHED];
} Misses;

static void touch_rows(RowCache *cache, size_t rows)
{
    size_t bytes = rows * row_bytes(cache);
    buffer_touch(&cache->values, bytes, threads_for(cache->span.data, (double)bytes));
}

static void assign_slots(RowCache *cache, const uint32_t *vectors, size_t count, char **rows,
                         Misses *misses)
{
    mark_needed(cache, vectors, count);
    misses->count = 0;
    for (size_t v = 0; v < count; v++) {
        CacheSlot *found = find_slot(cache, vectors[v]);
        rows[v] = slot_values(cache, found ? found : take_slot(cache, vectors[v]));
        if (!found) {
            misses->vector[misses->count] = vectors[v];
            misses->row[misses->count++] = rows[v];
        }
    }
    touch_rows(cache, cache->filled);
}

static bool compute_rows(RowCache *cache, const Misses *misses, AccelError *error)
{
    if (misses->count > 0 &&
        !cache->span.data->rows(&cache->span, misses->vector, misses->count, misses->row, error)) {
        cache->filled = 0;
        return false;
    }
    for (size_t m = 0; m < misses->count; m++)
        clear_padding(cache, misses->row[m]);
    return true;
}

static bool pick_rows(RowCache *cache, const Misses *misses, AccelError *error)
{
    const AccelData *data = cache->span.data;
    char *wide[MOST_FETCHED];
    Misses missing_there;
    assign_slots(cache->source, misses->vector, misses->count, wide, &missing_there);
    if (!compute_rows(cache->source, &missing_there, error)) {
        cache->filled = 0;
        return false;
    }
#pragma omp parallel for num_threads(threads_for(data, (double)(misses->count * cache->span.count)))
    for (size_t m = 0; m < misses->count; m++) {
        gather_values(data->kernels->value_bytes, misses->row[m], wide[m],
                      cache->source->places.bytes, cache->span.count);
        clear_padding(cache, misses->row[m]);
    }
    return true;
}

bool row_cache_fetch(RowCache *cache, const uint32_t *vectors, size_t count, char **rows,
                     AccelError *error)
{
    Misses misses;
    assign_slots(cache, vectors, count, rows, &misses);
    return cache->source ? pick_rows(cache, &misses, error) : compute_rows(cache, &misses, error);
}

bool row_cache_excerpt(RowCache *cache, RowCache *source, const RowList *list, AccelError *error)
{
    const uint32_t *rows = list->rows.bytes;
    cache->source = source;
    if (!buffer_reserve(&cache->places, budget_of(cache), list->count, sizeof *rows, error) ||
        !row_cache_restart(cache, rows, list->count, error) ||
        !row_cache_reserve(cache, larger(list->count, CHUNK) * row_bytes(cache), error))
        return false;
    for (size_t r = 0; r < list->count;) {
        uint32_t stored[MOST_FETCHED];
        char *ignored[MOST_FETCHED];
        size_t count = 0;
        for (; r < list->count && count < MOST_FETCHED; r++)
            if (find_slot(source, rows[r]))
                stored[count++] = rows[r];
        if (!row_cache_fetch(cache, stored, count, ignored, error))
            return false;
    }
    return row_cache_covers(cache, list, cache->places.bytes);
}

bool row_cache_fill_square(RowCache *cache, AccelError *error)
{
    touch_rows(cache, cache->span.count);
    if (!square_values(&cache->span, cache->values.bytes, row_bytes(cache), error))
        return false;
    for (size_t r = 0; r < cache->span.count; r++)
        clear_padding(
            cache, slot_values(cache, take_slot(cache, ((uint32_t *)cache->span.rows.bytes)[r])));
    return true;
}

/* Keeps the rows that were last marked, shortened and closed up. They move in waves: a wave's rows
 * land below all that have not been read, so the threads can move them side by side. */
static void shorten_rows(RowCache *cache, const uint32_t *places, size_t count)
{
    const AccelData *data = cache->span.data;
    CacheSlot *slots = cache->slots.bytes;
    char *values = cache->values.bytes;
    size_t size = data->kernels->value_bytes, new_bytes = stored_row_bytes(data, count), kept = 0;
    for (size_t s = 0; s < cache->filled;) {
        const char *from[MOST_FETCHED];
        size_t first = kept, unread = s * row_bytes(cache);
        for (; s < cache->filled && kept - first < MOST_FETCHED; s++) {
            if (slots[s].fetch != cache->fetches)
                continue;
            if (kept > first && (kept + 1) * new_bytes > unread)
                break;
            from[kept - first] = slot_values(cache, &slots[s]);
            ((uint32_t *)cache->slot_of.bytes)[slots[s].vector] = kept;
            slots[kept++] = slots[s];
        }
#pragma omp parallel for num_threads(threads_for(data, (double)((kept - first) * count)))
        for (size_t k = first; k < kept; k++) {
            gather_values(size, values + k * new_bytes, from[k - first], places, count);
            memset(values + k * new_bytes + count * size, 0, new_bytes - count * size);
        }
    }
    cache->filled = kept;
}

bool row_cache_narrow(RowCache *cache, const RowList *list, AccelError *error)
{
    uint32_t *places = cache->places.bytes;
    bool in_place = true; /* no value is overwritten before it has moved */
    for (size_t r = 0; r < list->count; r++)
        in_place &= places[r] >= r;
    mark_needed(cache, list->rows.bytes, in_place ? list->count : 0);
    shorten_rows(cache, places, list->count);
    for (size_t r = 0; r < list->count; r++)
        places[r] = r;
    return set_span(cache, list->rows.bytes, list->count, error);
}
