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
/* The row's decision values are number `in_block` of the block. */
void scored_rows_add(ScoredRows *scored, ScoredRow row, const DecisionBlock *block,
                     size_t in_block);
void scored_rows_clear(ScoredRows *scored);

/* What a report's curves need, where float64 would take so many multiply-adds. Rough values hardly
 * move a curve, and are several times cheaper. */
static inline DecisionNeed ranking_need(double work)
{
    return work <= 2e8 ? DECIDE_SIGNS : DECIDE_WINNER;
}
