/* The kernel values that rounds keep. A store has a column for each row of the problems that share
 * it, such as folds or values of c, and is one of two kinds.
 *
 * A square serves problems that are solved whole. It has a line for each column, in the same order,
 * and is computed at once.
 *
 * A cache has as many lines as it is given, and computes them on demand, for the columns that some
 * problem has active. A line outlives changes to those, and is topped up when it is next needed. */
#pragma once

#include "accel/gpu/row_cache.h"
#include "accel/gpu/smo.h"

enum {
    ERAS = 64, /* an era lasts while the wanted columns stay the same */
};

typedef struct {
    uint32_t step; /* in which it was last claimed */
    uint32_t era;  /* it has the columns that were wanted then */
} LineState;

struct Store {
    AccelData *data;
    bool square;
    size_t users;
    size_t fewest_rows; /* of a user */
    size_t width;
    uint32_t *rows; /* by column */

    Lines lines;
    size_t line_count;
    bool filled; /* a square is */

    /* Of a cache: */
    RowCache *index;
    LineState *state;    /* by line */
    uint64_t *wanted_in; /* by column: a bit for each era */
    uint32_t era;
    uint64_t sufficient; /* the eras whose lines have every column that is wanted now */
    Span wanted;         /* Entry; their places are columns */
    size_t wanted_count;
    bool outdated; /* the wanted columns may have changed */

    uint32_t step;
    size_t claimed;         /* lines, in this step */
    Pile lacking[ERAS + 1]; /* Entry: those to top up, by era, and last those to compute */
};

/* Adds a problem's rows to a store, or to a new one if that is NULL, and sets their columns.
 * `marks` has a 0 for each row of the matrix, before and after. */
MUST_CHECK bool store_join(Smo *smo, Store *store, uint32_t *marks, AccelError *error);
/* The last to leave frees the store. */
void store_leave(Smo *smo);
/* Gives it its lines, once all have joined. */
MUST_CHECK bool store_settle(Store *store, uint64_t start, size_t lines, AccelError *error);

/* Says that a user's active rows have changed. The next call must come before the next claim. */
void store_outdate(Store *store);
MUST_CHECK bool store_follow_users(Store *store, AccelError *error);

/* Finds the line for a column's row. Returns false if all lines are claimed in this step. */
bool store_claim(Store *store, uint32_t column, uint32_t *line);
/* Ends a step: queues the values that its claims lack, or all of a square the first time. Returns
 * how many those are. */
uint64_t store_queue(Store *store);
