/* Keeps scored rows for the metrics and charts that need them all at once. */
#pragma once

#include "core/evaluate/scorecard.h"
#include "core/predict/decision.h"

/* Starts as {0}. */
typedef struct {
    ScoredRow *rows;
    size_t count;
    double *class_scores; /* what the rows point into, or NULL */
} ScoredRows;

/* For so many rows. With `ranked` and more than two classes, they will get class scores. */
MUST_CHECK bool scored_rows_reserve(ScoredRows *scored, size_t rows, size_t classes, bool ranked,
                                    Fault *fault);
void scored_rows_clear(ScoredRows *scored);

/* The row's decision values are number `in_block` of the block. A call would stall on the copy of
 * a row that was only just written. */
static inline void scored_rows_add(ScoredRows *scored, ScoredRow row, const DecisionBlock *block,
                                   size_t in_block)
{
    row.decision = block->values[in_block * block->pairs];
    if (scored->class_scores) {
        double *scores = scored->class_scores + scored->count * block->classes;
        decision_block_class_scores(block, in_block, scores);
        row.class_scores = scores;
    }
    scored->rows[scored->count++] = row;
}

/* What a report's curves need, where float64 would take so many multiply-adds. Rough values hardly
 * move a curve, and are several times cheaper. */
static inline DecisionNeed ranking_need(double work)
{
    return work <= 2e8 ? DECIDE_SIGNS : DECIDE_WINNER;
}
