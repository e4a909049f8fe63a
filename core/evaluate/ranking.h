/* Orders scored rows by how strongly the model favours one class, and measures that order. */
#pragma once

#include "core/base/random.h"
#include "core/evaluate/scorecard.h"

/* The weight of rows outside the class, and in it. */
typedef struct {
    double negative;
    double positive;
} Sides;

static inline void sides_add(Sides *sides, const ScoredRow *row, size_t class)
{
    *(row->truth == (double)class ? &sides->positive : &sides->negative) += row->weight;
}

typedef struct {
    double score;
    const ScoredRow *row;
} RankedRow;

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
size_t ranking_pass_ties(const Ranking *ranking, size_t first, Sides *passed);

static inline bool can_rank(const Labels *labels, const ScoredRow *rows, size_t count)
{
    return labels->count == 2 || (labels->count > 2 && count && rows->class_scores);
}

/* Deals rows at random into so many blocks, and keeps each group in one. */
static inline size_t block_of(const ScoredRow *row, size_t blocks)
{
    return random_below(&(Random){row->group ? ~(uint64_t)row->group : row->row}, blocks);
}

/* Sets areas[b] for the rows without block b, and areas[blocks] for all of them. With more than two
 * classes, an area is the mean over those present of each against the rest. */
MUST_CHECK bool measure_areas(const Labels *labels, const ScoredRow *rows, size_t count,
                              size_t blocks, Areas *areas, Fault *fault);
