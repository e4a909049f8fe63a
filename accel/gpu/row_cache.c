#include "accel/gpu/row_cache.h"
#include "accel/host_memory.h"

#include <sys/queue.h>

static const uint32_t NOBODY = UINT32_MAX;

typedef struct Line {
    TAILQ_ENTRY(Line) by_use;
    uint32_t position;
} Line;

struct RowCache {
    TAILQ_HEAD(, Line) oldest_first;
    uint32_t line_count;
    Line *lines;
    uint32_t *last_line; /* of each position; stale once that line has gone to another */
};

RowCache *row_cache_new(uint32_t positions, uint32_t lines, AccelError *error)
{
    RowCache *cache = host_new(1, sizeof *cache, error);
    if (!cache)
        return NULL;
    cache->line_count = lines;
    cache->lines = host_new(lines, sizeof *cache->lines, error);
    cache->last_line = host_new(positions, sizeof *cache->last_line, error);
    if (!cache->lines || !cache->last_line) {
        row_cache_free(cache);
        return NULL;
    }
    row_cache_clear(cache);
    return cache;
}

void row_cache_free(RowCache *cache)
{
    if (!cache)
        return;
    free(cache->lines);
    free(cache->last_line);
    free(cache);
}

bool row_cache_claim(RowCache *cache, uint32_t position, uint32_t *line)
{
    Line *claimed = &cache->lines[cache->last_line[position]];
    bool present = claimed->position == position;
    if (!present)
        claimed = TAILQ_FIRST(&cache->oldest_first);
    TAILQ_REMOVE(&cache->oldest_first, claimed, by_use);
    TAILQ_INSERT_TAIL(&cache->oldest_first, claimed, by_use);
    claimed->position = position;
    *line = cache->last_line[position] = claimed - cache->lines;
    return present;
}

void row_cache_clear(RowCache *cache)
{
    TAILQ_INIT(&cache->oldest_first);
    for (uint32_t l = 0; l < cache->line_count; l++) {
        cache->lines[l].position = NOBODY;
        TAILQ_INSERT_TAIL(&cache->oldest_first, &cache->lines[l], by_use);
    }
}
