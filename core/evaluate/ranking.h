/* Orders scored rows by how strongly the model favours one class, and measures that order. */
#pragma once

#include "core/base/random.h"
#include "core/evaluate/ranked_row.h"

/* The weight of rows outside the class, and in it. */
typedef struct {
    double negative;
    double positive;
} Sides;

/* Without a branch, which would often miss. */
static inline Sides sides_of(const ScoredRow *row, size_t class)
{
    double positive = (double[]){0, row->weight}[(int64_t)row->truth == (int64_t) class];
    return (Sides){row->weight - positive, positive};
}

static inline void sides_add(Sides *sides, const ScoredRow *row, size_t class)
{
    sides->negative += sides_of(row, class).negative;
    sides->positive += sides_of(row, class).positive;
}

/* Starts as {0}. */
typedef struct {
    size_t class;
    Sides all;
    size_t count;
    RankedRow *rows; /* the likeliest first */
} Ranking;

/* For the positive class. A score is the decision value, with the sign that favours that class. */
MUST_CHECK bool rank_two_classes(Ranking *ranking, const Labels *labels, const ScoredRow *rows,
                                 size_t count, Fault *fault);
void ranking_clear(Ranking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranking, ranking_clear)

/* Adds the row at `first`, and those that tie with it, to `passed`. Returns the next place. */
static inline size_t ranking_pass_ties(const Ranking *ranking, size_t first, Sides *passed)
{
    const size_t foresight = 16;
    __builtin_prefetch(ranking->rows[MIN(first + foresight, ranking->count - 1)].row);
    size_t end = first;
    do
        sides_add(passed, ranking->rows[end++].row, ranking->class);
    while (end < ranking->count && ranking->rows[end].score == ranking->rows[first].score);
    return end;
}

static inline bool can_rank(const Labels *labels, const ScoredRow *rows, size_t count)
{
    return labels->count == 2 || (labels->count > 2 && count && rows->class_scores);
}

/* Deals rows at random into so many blocks, and keeps each group in one. */
static inline size_t block_of(const ScoredRow *row, size_t blocks)
{
    return random_below(&(Random){row->group ? ~(uint64_t)row->group : row->row}, blocks);
}

/* With so many, the jackknife's standard error is itself right to about 7%. */
#define MOST_BLOCKS 100

/* Sets areas[b] for the rows without block b, and areas[blocks] for all of them. With more than two
 * classes, an area is the mean over those present of each against the rest. With two, it
 * leaves rank_two_classes() in `ranking`. */
MUST_CHECK bool measure_areas(const Labels *labels, const ScoredRow *rows, size_t count,
                              size_t blocks, Areas *areas, Ranking *ranking, Fault *fault);
