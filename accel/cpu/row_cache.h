/* Stored kernel rows. Each holds one vector's values against the same list of rows, the span. */
#pragma once

#include "accel/cpu/cpu.h"

enum {
    MOST_FETCHED = 32 * CHUNK
};

struct RowCache {
    RowList span;
    Buffer place_of; /* uint32_t, by row of the matrix; valid only if the span has the row there */
    Buffer places;   /* uint32_t: in the span, of the rows last looked for */

    RowCache *source; /* NULL, or a wider cache, from whose rows the missing ones are picked */

    Buffer values;
    Buffer slots;   /* CacheSlot */
    Buffer slot_of; /* uint32_t, by row of the matrix; valid only if that slot holds the row */
    size_t capacity, filled, hand;
    uint64_t fetches;
    uint64_t needless_reads; /* of values against rows of the span that were not active */
    uint64_t lost_bytes;     /* of rows that were dropped and then wanted again */
    bool overflowed;         /* a row has been dropped for lack of room */
};

RowCache *row_cache_new(AccelData *data, AccelError *error);
void row_cache_free(RowCache *cache);

/* The room for one vector's values against so many rows. */
size_t stored_row_bytes(const AccelData *data, size_t rows);

/* Drops every stored row, and makes the span these rows, or with NULL the matrix's first. */
MUST_CHECK bool row_cache_restart(RowCache *cache, const uint32_t *rows, size_t count,
                                  AccelError *error);
/* Grows to at least this size. Stored rows may be lost. */
MUST_CHECK bool row_cache_reserve(RowCache *cache, size_t bytes, AccelError *error);

/* Whether the span has all of these rows. If so, writes their places in it. */
bool row_cache_covers(const RowCache *cache, const RowList *list, uint32_t *places);
/* Makes the span the list's rows, and keeps what it can: those rows' own vectors, shortened.
 * cache->places holds their present places, and then their new ones. */
MUST_CHECK bool row_cache_narrow(RowCache *cache, const RowList *list, AccelError *error);

/* Makes this cache an excerpt of `source`: the list's rows against each other. source->places holds
 * their places there, and must not change while the excerpt is in use. */
MUST_CHECK bool row_cache_excerpt(RowCache *cache, RowCache *source, const RowList *list,
                                  AccelError *error);

/* The vector's stored row, or NULL. */
const char *row_cache_find(const RowCache *cache, uint32_t vector);
/* Points each of `rows` at its vector's values, and computes those that are missing. They stay
 * until the next fetch. `count` is at most the capacity, its source's and MOST_FETCHED. */
MUST_CHECK bool row_cache_fetch(RowCache *cache, const uint32_t *vectors, size_t count, char **rows,
                                AccelError *error);
/* Stores the row of every vector in the span, in an empty cache that has room for them. */
MUST_CHECK bool row_cache_fill_square(RowCache *cache, AccelError *error);
