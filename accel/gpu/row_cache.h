/* Which line of the device's cache holds which position's kernel row. The least recently used
 * line makes way, so the last `lines` positions claimed are always all present. */
#pragma once

#include "accel/accel.h"

typedef struct RowCache RowCache;

/* Both counts are above 0. */
MUST_CHECK RowCache *row_cache_new(uint32_t positions, uint32_t lines, AccelError *error);
void row_cache_free(RowCache *cache);

/* Sets the position's line, and returns whether the line holds its row already. */
bool row_cache_claim(RowCache *cache, uint32_t position, uint32_t *line);
void row_cache_clear(RowCache *cache);
